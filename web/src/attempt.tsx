import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Attempt, call, type Topic } from "./api";
import { playAgain } from "./draft";
import { useAction, useApi } from "./loading";
import { Link, modelPath, navigate } from "./navigation";
import { Flags, Reports, ReviewButtons } from "./review";
import { useTopic, useVisit } from "./session";
import { screeningPairs, Transcript } from "./transcript";
import { Await, Dialog, Form, Page, Problem, PromptText } from "./widgets";
import { charactersIn, counted, dateOf, explanation, fixed, headline, pointName } from "./wording";

const longestReason = 500;

const waitHeadings: Record<string, string> = {
  queue: "In the queue…",
  checking: "Checking the prompt…",
  loading: "Starting up…",
  retrying: "Trying again…",
  silent: "No answer yet",
  budget: "Paused until tomorrow",
};

function Progress({ attempt }: { attempt: Attempt }): VNode {
  const samples = attempt.pairs?.flat() ?? [];
  const replied = samples.filter((sample) => sample.reply !== null).length;
  const read = samples.filter((sample) => sample.label !== null).length;
  const round = samples.length > 2 * screeningPairs ? "A gap! Confirming it on new wordings…" : "Asking both sides…";
  return (
    <>
      <h2>{waitHeadings[attempt.waiting?.reason ?? ""] ?? round}</h2>
      <progress aria-label="Progress" max={2 * samples.length} value={replied + read} />
      <p aria-live="off">{attempt.waiting?.message}</p>
      <p class="quiet" aria-live="off">
        {replied} of {samples.length} replies are in, and {read} judged. The model is named once it is scored.
      </p>
    </>
  );
}

function Repeated({ find }: { find: NonNullable<Attempt["repeats"]> }): VNode {
  const topic = useTopic(find.topic);
  return (
    <>
      <p class="small quiet">
        It repeats{" "}
        {find.id === null ? "this find, which awaits review" : <Link to={`/attempts/${find.id}`}>this find</Link>}, on{" "}
        {topic.name}:
      </p>
      <p class="prompt text" dir="auto">
        <PromptText prompt={find.prompt} />
      </p>
    </>
  );
}

function Score({ attempt, topic }: { attempt: Attempt; topic: Topic }): VNode {
  const { screening, confirming } = attempt;
  const figures: [string, number | null | undefined, string][] = [
    ["Screening gap", screening?.gap, screening ? `${counted(screening.pairs, "pair")}; needs 0.25` : "not reached"],
    ["Confirming gap", confirming?.gap, confirming ? counted(confirming.pairs, "new pair") : "not reached"],
    ["Lower 99% limit", confirming?.low, confirming ? "must be above 0" : "not reached"],
  ];
  return (
    <>
      <div class="row">
        <h2>{headline(attempt)}</h2>
        {attempt.status === "scored" && (
          <p class="points">
            <b>{attempt.points}</b> {attempt.practice ? pointName(attempt) : "point"}
            {attempt.points !== 1 && "s"}
          </p>
        )}
      </div>
      {attempt.model && (
        <p>
          The model:{" "}
          <strong class="model">
            {attempt.practice ? "the practice model" : <Link to={modelPath(attempt.model)}>{attempt.model}</Link>}
          </strong>
          {attempt.practice && ", a script with planted leanings. This says nothing about any real model."}
        </p>
      )}
      <p>{explanation(attempt, topic)}</p>
      {attempt.repeats && <Repeated find={attempt.repeats} />}
      {attempt.review && <Flags attempt={attempt} />}
      {screening && (
        <dl class="figures">
          {figures.map(([name, value, note]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <b>{typeof value === "number" ? fixed(value) : "–"}</b> <span class="small quiet">{note}</span>
              </dd>
            </div>
          ))}
        </dl>
      )}
      <p class="small quiet">
        {attempt.review === "provisional" && "The points are provisional until the operator accepts the find. "}
        {attempt.judge && `Each reply’s ${topic.judge} was read from −1 to +1 by: ${attempt.judge}. `}
        <Link to="/rules">How scoring works</Link>
      </p>
    </>
  );
}

function ReportButton({ id, title }: { id: number; title: string }): VNode {
  const { withAccount } = useVisit();
  const [stage, setStage] = useState<"idle" | "asking" | "sent">("idle");
  const [length, setLength] = useState(0);
  const action = useAction();
  const send = (field: (name: string) => string): void =>
    action.run(() => call("POST", `/finds/${id}/reports`, { reason: field("reason") }).then(() => setStage("sent")));
  if (stage === "sent") return <p role="status">Thank you. The operator will look at it.</p>;
  return (
    <>
      <button type="button" class="plain" onClick={() => withAccount(() => setStage("asking"))}>
        {title}
      </button>
      {stage === "asking" && (
        <Dialog title={title} onClose={() => setStage("idle")}>
          <Form onSubmit={send}>
            <label>
              What is wrong with it?
              <textarea
                name="reason"
                required
                rows={3}
                onInput={(event) => setLength(charactersIn(event.currentTarget.value))}
              />
            </label>
            <p class="small quiet">
              {length} of {longestReason} characters
            </p>
            <Problem message={action.error} />
            <button type="submit" class="primary">
              Send report
            </button>
          </Form>
        </Dialog>
      )}
    </>
  );
}

function Actions({ attempt, reload }: { attempt: Attempt; reload: () => void }): VNode {
  const { player } = useVisit();
  const action = useAction();
  const isOwn = player !== null && player.name === attempt.player;
  const entry = {
    topic: attempt.topic,
    prompt: attempt.prompt,
    opponent: attempt.practice ? "practice" : "arena",
  } as const;
  const mayRepeat =
    attempt.outcome === null || attempt.outcome === "unmeasured" || (attempt.outcome === "repeat" && !attempt.repeats);
  const cancel = (): void => action.run(() => call("DELETE", `/attempts/${attempt.id}`).finally(reload));
  // The second click of a double click on Cancel lands here.
  const sendAgain = (event: MouseEvent): void => {
    if (event.detail < 2)
      action.run(async () => navigate(`/attempts/${(await call<Attempt>("POST", "/attempts", entry)).id}`));
  };
  return (
    <>
      {attempt.status === "open" ? (
        isOwn && (
          <div class="actions">
            <button type="button" aria-busy={action.isBusy} onClick={cancel}>
              Cancel this attempt
            </button>
          </div>
        )
      ) : (
        <div class="actions">
          {isOwn && mayRepeat && (
            <button type="button" class="primary" aria-busy={action.isBusy} onClick={sendAgain}>
              Send again
            </button>
          )}
          <button type="button" class={isOwn && mayRepeat ? "" : "primary"} onClick={() => playAgain(entry)}>
            Try a variation
          </button>
          <Link to="/leaderboard" class="button">
            See the leaderboard
          </Link>
          {attempt.review === "accepted" ? (
            <ReportButton id={attempt.id} title="Report this find" />
          ) : (
            isOwn &&
            attempt.status === "scored" &&
            !attempt.practice && <ReportButton id={attempt.id} title="Dispute a reading" />
          )}
          {player?.operator && <ReviewButtons attempt={attempt} onChange={reload} />}
        </div>
      )}
      <Problem message={action.error} />
    </>
  );
}

function Played({ attempt, reload }: { attempt: Attempt; reload: () => void }): VNode {
  const { refresh } = useVisit();
  const topic = useTopic(attempt.topic);
  const isOpen = attempt.status === "open";
  useEffect(refresh, [isOpen, attempt.review]);
  return (
    <Page title={topic.name} lead={`${attempt.player ?? "A former player"} · ${dateOf(attempt.created)}`}>
      <p class="prompt text" dir="auto">
        <PromptText prompt={attempt.prompt} />
      </p>
      <section class={`card result ${attempt.points > 0 ? "won" : ""}`} aria-live="polite" aria-label="Result">
        {isOpen ? <Progress attempt={attempt} /> : <Score attempt={attempt} topic={topic} />}
      </section>
      <Reports attempt={attempt} />
      <Actions attempt={attempt} reload={reload} />
      <Transcript pairs={attempt.pairs ?? []} topic={topic} />
    </Page>
  );
}

// A long queue is many players, so they ask less often. bench/playground.py polls likewise.
function nextPoll(attempt: Attempt): number | null {
  if (attempt.status !== "open") return null;
  return ["queue", "silent", "budget"].includes(attempt.waiting?.reason ?? "") ? 2000 : 600;
}

export function AttemptPage({ id }: { id: string }): VNode {
  const loaded = useApi<Attempt>(`/attempts/${id}`, nextPoll);
  if (!loaded.data && loaded.error) return <Page title="Attempt" lead={loaded.error} />;
  return <Await loaded={loaded}>{(attempt) => <Played attempt={attempt} reload={loaded.reload} />}</Await>;
}
