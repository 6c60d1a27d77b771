import { useState, type FormEvent, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import {
  getReadiness,
  getSelectedEndpoint,
  selectEndpoint,
  SIMULATOR,
  unlockEndpoints,
  useEndpoints,
} from "@/lib/browser/backend/endpoint-store";
import { getErrorMessage } from "@/lib/core/util/result";

export function UnlockForm(): ReactNode {
  const [rejection, setRejection] = useState<string>();
  function handleSubmit(event: FormEvent<HTMLFormElement>): void {
    // A form `action` would reset the field, and the token may be valid.
    event.preventDefault();
    void unlockEndpoints(String(new FormData(event.currentTarget).get("token")))
      .then((accepted) => (accepted ? undefined : "The server did not accept that token."), getErrorMessage)
      .then(setRejection);
  }
  return (
    <form className="flex flex-wrap items-center gap-2" onSubmit={handleSubmit}>
      <input
        name="token"
        type="password"
        required
        autoComplete="off"
        aria-label="Access token"
        placeholder="Access token"
        className="input min-h-6 rounded-md py-0"
      />
      <Button small type="submit">
        Unlock
      </Button>
      {rejection && (
        <span role="alert" className="text-bad">
          {rejection}
        </span>
      )}
    </form>
  );
}

/** Why the selected endpoint is not ready, and what to do about it. */
export default function EndpointNote(): ReactNode {
  const state = useEndpoints();
  const endpoint = getSelectedEndpoint(state);
  const readiness = getReadiness(state, endpoint);
  if (readiness === "ready") return null;
  const variable = <code>{endpoint.keyVariable ?? "its key"}</code>;
  const notes = {
    "no-key": (
      <>
        {endpoint.name} has no key. Set {variable} in the server’s environment or a checkout’s <code>.env.local</code>,
        then restart Deferlab.
      </>
    ),
    off: (
      <>
        Live calls are off, because this server has no access token. Start it with <code>npm start</code> or{" "}
        <code>deferlab</code>, or set <code>DEFERLAB_ACCESS_TOKEN</code>.
      </>
    ),
    locked:
      "Live calls are locked. Enter the access token, which is at the end of the URL that Deferlab printed when it started.",
    rejected: (
      <>
        {endpoint.name} rejected the key. Check {variable} on the server, restart Deferlab, then retry.
      </>
    ),
  };
  return (
    <Callout tone={readiness === "rejected" ? "bad" : "warn"}>
      <p>{notes[readiness]}</p>
      {readiness === "locked" && <UnlockForm />}
      <Button small onClick={() => void selectEndpoint(SIMULATOR.id)}>
        Use the simulator
      </Button>
    </Callout>
  );
}
