import { useState, type ComponentProps, type ReactNode } from "react";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { Button, type ButtonProps } from "./button";

/**
 * Safari allows a write only during the click, so the write starts before `pendingText` resolves. On plain http there is
 * no `navigator.clipboard`, but a copy command still works.
 */
async function copyText(pendingText: Promise<string>): Promise<void> {
  if (isSecureContext) {
    const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": pendingText })]);
    return void (await Promise.all([pendingText, written]));
  }
  const text = await pendingText;
  const onCopy = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", onCopy, { once: true });
  if (!document.execCommand("copy")) throw new Error("The browser refused to copy. Select the text and copy it.");
}

interface CopyButtonProps extends ButtonProps {
  text: string | (() => string | Promise<string>);
}

export function CopyButton({ text, children = "Copy", ...button }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false);
  async function handleCopy(): Promise<void> {
    await copyText(Promise.resolve(typeof text === "string" ? text : text()));
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <Button onClick={() => handleCopy().catch(notifyError)} {...button}>
      <span aria-live="polite">{copied ? "Copied" : children}</span>
    </Button>
  );
}

interface AddressFieldProps extends ComponentProps<"input"> {
  value: string;
  copyLabel: string;
  primary?: boolean;
}

/** A read-only URL field with a copy button, followed by any buttons in `children`. */
export function AddressField({ copyLabel, primary, children, ...input }: AddressFieldProps): ReactNode {
  return (
    <div className="flex gap-2">
      <input readOnly onFocus={(event) => event.target.select()} className="input grow font-mono text-sm" {...input} />
      <CopyButton text={input.value} disabled={input.value === ""} look={primary ? "primary" : "plain"}>
        {copyLabel}
      </CopyButton>
      {children}
    </div>
  );
}
