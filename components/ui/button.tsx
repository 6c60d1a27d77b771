import type { ComponentProps, ReactNode } from "react";
import { Icon, type IconName } from "./icon";

const VARIANT_CLASSES = {
  plain: "border border-edge bg-surface not-aria-disabled:hover:bg-sunken",
  primary: "border border-ink bg-ink text-surface not-aria-disabled:hover:opacity-85",
  quiet: "text-muted not-aria-disabled:hover:bg-fill not-aria-disabled:hover:text-ink",
};

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof VARIANT_CLASSES;
  small?: boolean;
  /** For an action that must not happen twice: a double click presses it once. */
  once?: boolean;
  /** For a button that may have the focus when it becomes `disabled`, which would otherwise lose it. */
  focusableWhenDisabled?: boolean;
}

export function Button({
  look = "plain",
  small,
  once,
  disabled,
  focusableWhenDisabled,
  onClick,
  className = "",
  ...props
}: ButtonProps): ReactNode {
  const size = small ? "h-6 min-w-6 rounded-md px-1.5 text-sm" : "h-8 min-w-8 rounded-lg px-2.5";
  return (
    <button
      type="button"
      className={`inline-flex shrink-0 items-center justify-center gap-1.5 font-medium whitespace-nowrap aria-disabled:cursor-default aria-disabled:opacity-45 ${size} ${VARIANT_CLASSES[look]} ${className}`}
      disabled={disabled && !focusableWhenDisabled}
      aria-disabled={disabled || undefined}
      onClick={(event) => (disabled || (once && event.detail > 1) ? event.preventDefault() : onClick?.(event))}
      {...props}
    />
  );
}

/** A quiet button that shows only `icon`. `label` is its accessible name. */
export function IconButton({ icon, label, ...button }: ButtonProps & { icon: IconName; label: string }): ReactNode {
  return (
    <Button look="quiet" aria-label={label} {...button}>
      <Icon name={icon} />
    </Button>
  );
}
