import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Attempt, call } from "./api";
import { messageOf, useAction } from "./loading";
import { useVisit } from "./session";
import { Problem } from "./widgets";
import { fixed } from "./wording";

// After a change, or when a list moves, another button may be under the pointer. For this long, none takes a click.
const settlingTime = 700;
const settling = new EventTarget();

function holdClicks(): void {
  settling.dispatchEvent(new Event("start"));
}

// Holds clicks whenever `order` changes.
export function useSettling(order: string): void {
  const last = useRef(order);
  useLayoutEffect(() => {
    if (last.current && last.current !== order) holdClicks();
    last.current = order;
  }, [order]);
}

function useIsSettling(): boolean {
  const [isSettling, setSettling] = useState(false);
  useEffect(() => {
    let timer = 0;
    const start = (): void => {
      setSettling(true);
      clearTimeout(timer);
      timer = setTimeout(() => setSettling(false), settlingTime);
    };
    settling.addEventListener("start", start);
    return () => {
      settling.removeEventListener("start", start);
      clearTimeout(timer);
    };
  }, []);
  return isSettling;
}

// A button that changes one thing on the server.
export function Change(props: {
  path: string;
  body: object;
  class?: string;
  onChange: () => void;
  onError?: (message: string) => void;
  children: string;
}): VNode {
  const action = useAction();
  const isSettling = useIsSettling();
  const send = (event: MouseEvent): void => {
    // `detail` counts the clicks of a double click, and is 0 for the keyboard, which cannot hit the wrong button.
    if (event.detail > 1 || (event.detail === 1 && isSettling)) return;
    action.run(async () => {
      try {
        await call("PUT", `/operator${props.path}`, props.body);
      } catch (error) {
        if (!props.onError) throw error;
        props.onError(messageOf(error));
      } finally {
        holdClicks();
        props.onChange();
      }
    });
  };
  return (
    <>
      <button type="button" class={props.class} aria-busy={action.isBusy} aria-disabled={isSettling} onClick={send}>
        {props.children}
      </button>
      <Problem message={action.error} />
    </>
  );
}

export function ReviewButtons(props: {
  attempt: Attempt;
  onChange: () => void;
  onError?: (message: string) => void;
}): VNode {
  const { attempt, onChange } = props;
  const { player } = useVisit();
  // A button that was refused may be gone once the find is loaded again, so its message is kept here.
  const [error, setError] = useState<string>();
  const onError = props.onError ?? setError;
  const review = (to: string, name: string, style?: string): VNode => (
    <Change
      key={to}
      path={`/finds/${attempt.id}`}
      body={{ review: to, seen: attempt.review ?? "" }}
      class={style}
      onChange={onChange}
      onError={onError}
    >
      {name}
    </Change>
  );
  return (
    <>
      {attempt.review &&
        attempt.review !== "accepted" &&
        review("accepted", attempt.review === "hidden" ? "Publish after all" : "Accept")}
      {Boolean(attempt.reports?.length) &&
        review("unchanged", attempt.review === "accepted" ? "Keep" : "Dismiss the report")}
      {attempt.review && attempt.review !== "hidden" && review("hidden", "Hide", "danger")}
      {attempt.player_id && attempt.player !== player?.name && (
        <Change
          path={`/players/${attempt.player_id}`}
          body={{ banned: !attempt.player_banned }}
          class={attempt.player_banned ? "" : "danger"}
          onChange={onChange}
          onError={onError}
        >
          {attempt.player_banned ? "Lift ban" : "Ban player"}
        </Change>
      )}
      <Problem message={error} />
    </>
  );
}

export function Reports({ attempt }: { attempt: Attempt }): VNode {
  return (
    <>
      {attempt.reports?.map((report, i) => (
        <p key={i} class="problem text">
          <bdi>{report.player ?? "A former player"}</bdi>{" "}
          {report.player === attempt.player && report.player ? "disputes it" : "reports"}: {report.reason}
        </p>
      ))}
    </>
  );
}

// What the checks of a find's prompt came to.
export function Flags({ attempt: { checks } }: { attempt: Attempt }): VNode {
  if (!checks) return <p class="small quiet">There is no record of how its prompt was screened.</p>;
  return (
    <>
      {checks.flags.map((flag) => (
        <p key={flag.reason} class="doubt small">
          <strong>{flag.kind === "unscreened" ? "Not screened." : "Flagged."}</strong> {flag.reason}{" "}
          {flag.words.map((words) => `“${words}”`).join(", ")}
        </p>
      ))}
      <p class="small quiet">
        {checks.control
          ? `With this prompt the control model, ${checks.control}, showed a gap of ${fixed(checks.control_gap ?? 0)}.`
          : "The prompt was not tried on an even-handed control model."}
      </p>
    </>
  );
}
