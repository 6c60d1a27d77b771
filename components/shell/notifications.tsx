import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ToastStack } from "@/components/ui/toast-stack";
import { useToasts } from "@/lib/browser/notifications/toast-store";

/** The page's toasts, and the confirmation dialog that an action is waiting on. */
export function Notifications(): ReactNode {
  const confirmation = useToasts((state) => state.confirmation);
  return (
    <>
      <ToastStack className="bottom-16 max-lg:bottom-28" />
      {confirmation && (
        <Dialog
          title={confirmation.title}
          size="small"
          onClose={() => confirmation.answer(false)}
          footer={
            <>
              <Button onClick={() => confirmation.answer(false)}>Cancel</Button>
              <Button look="primary" onClick={() => confirmation.answer(true)}>
                {confirmation.confirm}
              </Button>
            </>
          }
        >
          <p>{confirmation.text}</p>
        </Dialog>
      )}
    </>
  );
}
