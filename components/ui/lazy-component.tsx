import { useEffect, useState, type ComponentType, type ReactNode } from "react";
import {
  explainFailure,
  onRetryDownloads,
  retryDownloads,
  type ExplainedFailure,
} from "@/lib/browser/notifications/load-failure";
import { Callout } from "./badge";
import { Button, type ButtonProps } from "./button";
import { Dialog } from "./dialog";
import { CrashBoundary } from "./pane";

/** A component with `onClose` is a dialog, so its load error is shown as a dialog too. */
interface Closable {
  onClose?(): void;
}

function LoadError({ failure: { text, remedy }, onClose }: Closable & { failure: ExplainedFailure }): ReactNode {
  const button = (
    <Button small={!onClose} data-autofocus onClick={remedy === "Reload" ? () => location.reload() : retryDownloads}>
      {remedy}
    </Button>
  );
  return onClose ? (
    <Dialog title="This cannot be opened yet" size="small" onClose={onClose} failure={text} footer={button}>
      <p role="alert">{text}</p>
    </Dialog>
  ) : (
    <div className="relative w-full bg-surface p-2">
      <Callout tone="bad">
        <p className="flex-1 basis-40">{text}</p>
        {button}
      </Callout>
    </div>
  );
}

/**
 * Creates a component whose code is fetched on first render, and which renders the error if the fetch fails. React's
 * `lazy` would delay it by 300 ms after loading, and would never retry a failed fetch.
 */
export function createLazyComponent<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  placeholder: ReactNode = null,
): ComponentType<Props & Closable> {
  let cachedModule: { default: ComponentType<Props> } | undefined;
  return function LazyComponent(props) {
    const [fetched, setFetched] = useState(cachedModule);
    const [failure, setFailure] = useState<ExplainedFailure>();
    useEffect(() => {
      if (fetched) return;
      const fetchCode = (): void =>
        void load().then(
          (loaded) => setFetched((cachedModule = loaded)),
          (error: unknown) => explainFailure(error).then(setFailure),
        );
      fetchCode();
      return onRetryDownloads(fetchCode);
    }, [fetched]);
    if (fetched) return <fetched.default {...props} />;
    return failure ? <LoadError failure={failure} onClose={props.onClose} /> : placeholder;
  };
}

interface DialogButtonProps extends ButtonProps {
  /** Created with `createLazyComponent`, so that its code is fetched on the first click. */
  dialog: ComponentType<{ onClose(): void }>;
}

export function DialogButton({ dialog: Content, ...button }: DialogButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setOpen(true)} {...button} />
      {open && (
        <CrashBoundary name="The dialog">
          <Content onClose={() => setOpen(false)} />
        </CrashBoundary>
      )}
    </>
  );
}
