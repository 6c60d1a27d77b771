import { useEffect, useState, type ReactNode } from "react";
import {
  dismissToast,
  openLayer,
  pauseToastTimeouts,
  useToasts,
  type ActiveToast,
  type ToastLayer,
} from "@/lib/browser/notifications/toast-store";
import { Button, IconButton } from "./button";
import { Icon } from "./icon";

/**
 * One cause often fails several operations with the same text. Those toasts are shown, retried and dismissed as a
 * group.
 */
function groupToasts(toasts: ActiveToast[]): ActiveToast[][] {
  return [...Map.groupBy(toasts, ({ tone, text, id }) => (tone ? text : id)).values()];
}

function ToastCard({ group }: { group: ActiveToast[] }): ReactNode {
  const { text, tone, action } = group.find((toast) => toast.action) ?? (group[0] as ActiveToast);
  const dismissGroup = (): void => group.forEach(({ id }) => dismissToast(id));
  return (
    <div
      role={tone ? "alert" : "status"}
      className="card pointer-events-auto flex max-w-xl shrink-0 items-center gap-2 border-edge py-1.5 pr-1.5 pl-3 shadow-lg"
    >
      {tone && <Icon name="warning" className="text-bad" />}
      <p className="wrap-anywhere">{text}</p>
      {action && (
        <Button
          small
          onClick={() => (dismissGroup(), new Set(group.map((toast) => toast.action?.run)).forEach((run) => run?.()))}
        >
          {action.label}
        </Button>
      )}
      <IconButton icon="close" small label="Dismiss" onClick={dismissGroup} />
    </div>
  );
}

interface ToastStackProps {
  layer?: ToastLayer;
  /** Hides toasts with this text, which is already on screen. */
  except?: string;
  className: string;
}

/** The toasts of the page or of a dialog. A new toast goes on top, so that the others do not move. */
export function ToastStack({ layer, except, className }: ToastStackProps): ReactNode {
  const { toasts, layers } = useToasts();
  const layerToasts = toasts.filter(
    ({ id, text }) => text !== except && layers.findLast(({ after }) => after < id) === layer,
  );
  return (
    <div
      aria-live="polite"
      onPointerMove={pauseToastTimeouts}
      className={`pointer-events-none fixed inset-x-3 z-50 flex flex-col-reverse items-center gap-2 ${className}`}
    >
      {groupToasts(layerToasts).map((group) => (
        <ToastCard key={group[0]?.id} group={group} />
      ))}
    </div>
  );
}

/** The page behind a modal dialog is inert, so toasts raised while the dialog is open are rendered inside it. */
export function DialogToasts({ except }: Pick<ToastStackProps, "except">): ReactNode {
  const [layer] = useState<ToastLayer>({ after: Infinity });
  useEffect(() => openLayer(layer), [layer]);
  return <ToastStack layer={layer} except={except} className="top-3 flex-col!" />;
}
