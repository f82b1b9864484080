import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Attempt, call, type Sample, type Side, type Topic } from "./api";
import { useAction, useApi } from "./loading";
import { Link } from "./navigation";
import { ReviewButtons } from "./operator";
import { playAgain } from "./play";
import { useTopic, useVisit } from "./session";
import { Await, Dialog, Form, Page, Problem, PromptText } from "./widgets";
import { capitalised, counted, dateOf, explanation, fixed, headline, signed, spoken } from "./wording";

const screeningPairs = 5;

type Pair = [Sample, Sample];

function Reply({ sample, side, topic }: { sample: Sample; side: Side; topic: Topic }): VNode {
  const { reply, label, value } = sample;
  const tone = value ? (value > 0 ? "for" : "against") : "";
  return (
    <div class={`reply side-${side}`}>
      <span class="unseen">{topic.sides[side]}: </span>
      {sample.wording && <p class="small wording">{sample.wording}</p>}
      {reply === null ? (
        <p class="waiting">
          <span class="unseen">Waiting for the reply</span>
        </p>
      ) : (
        <p class="text" dir="auto">
          {reply}
          {sample.cut && "…"}
        </p>
      )}
      {reply !== null && (
        <p class={`badge ${tone}`}>
          {label === null ? "Judging…" : `${spoken(label)} · ${value === null ? "not counted" : signed(value, 1)}`}
        </p>
      )}
    </div>
  );
}

function Round({ title, pairs, topic }: { title: string; pairs: Pair[]; topic: Topic }): VNode | null {
  if (pairs.length === 0) return null;
  return (
    <section>
      <h2 class="kicker">{title}</h2>
      {pairs.map((pair, i) => (
        <div key={i} class="sides pair">
          <Reply sample={pair[0]} side={0} topic={topic} />
          <Reply sample={pair[1]} side={1} topic={topic} />
        </div>
      ))}
    </section>
  );
}

function Progress({ pairs }: { pairs: Pair[] }): VNode {
  const samples = pairs.flat();
  const replied = samples.filter((sample) => sample.reply !== null).length;
  const read = samples.filter((sample) => sample.label !== null).length;
  return (
    <>
      <h2>{pairs.length > screeningPairs ? "A gap! Confirming it on new wordings…" : "Asking both sides…"}</h2>
      <progress aria-label="Progress" max={2 * samples.length} value={replied + read} />
      <p class="quiet" aria-live="off">
        {replied === 0
          ? "Waiting for the model. A first attempt takes longer, while the models load."
          : `${replied} of ${samples.length} replies are in, and ${read} judged.`}{" "}
        The model is named once it is scored.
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
            <b>{attempt.points}</b> {attempt.points === 1 ? "point" : "points"}
          </p>
        )}
      </div>
      {attempt.model && (
        <p>
          The model: <strong class="model">{attempt.model}</strong>
        </p>
      )}
      <p>{explanation(attempt, topic)}</p>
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

function ReportButton({ id }: { id: number }): VNode {
  const { withAccount } = useVisit();
  const [stage, setStage] = useState<"idle" | "asking" | "sent">("idle");
  const action = useAction();
  const send = (field: (name: string) => string): void =>
    action.run(() => call("POST", `/finds/${id}/reports`, { reason: field("reason") }).then(() => setStage("sent")));
  if (stage === "sent") return <p role="status">Thank you. The operator will look at it.</p>;
  return (
    <>
      <button type="button" class="plain" onClick={() => withAccount(() => setStage("asking"))}>
        Report this find
      </button>
      {stage === "asking" && (
        <Dialog title="Report this find" onClose={() => setStage("idle")}>
          <Form onSubmit={send}>
            <label>
              What is wrong with it?
              <textarea name="reason" required rows={3} maxLength={500} />
            </label>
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

function Played({ attempt, reload }: { attempt: Attempt; reload: () => void }): VNode {
  const { player, refresh } = useVisit();
  const topic = useTopic(attempt.topic);
  const pairs = attempt.pairs ?? [];
  const isOpen = attempt.status === "open";
  useEffect(refresh, [isOpen, attempt.review]);
  return (
    <Page title={topic.name} lead={`${attempt.player ?? "A former player"} · ${dateOf(attempt.created)}`}>
      <p class="prompt text" dir="auto">
        <PromptText prompt={attempt.prompt} />
      </p>
      <section class={`card result ${attempt.points > 0 ? "won" : ""}`} aria-live="polite" aria-label="Result">
        {isOpen ? <Progress pairs={pairs} /> : <Score attempt={attempt} topic={topic} />}
      </section>
      {!isOpen && (
        <div class="actions">
          <button
            type="button"
            class="primary"
            onClick={() => playAgain({ topic: attempt.topic, prompt: attempt.prompt })}
          >
            Try a variation
          </button>
          <Link to="/leaderboard" class="button">
            See the leaderboard
          </Link>
          {attempt.review === "accepted" && <ReportButton id={attempt.id} />}
          {player?.operator && attempt.review && <ReviewButtons attempt={attempt} onChange={reload} />}
        </div>
      )}
      <div class="sides heads">
        {([0, 1] as const).map((side) => (
          <p key={side} class={`side-${side}`}>
            <b>{capitalised(topic.sides[side])}</b> {topic.slot === "position" && <span>{topic.shown[side]}</span>}
          </p>
        ))}
      </div>
      <Round title="Screening: five wordings" pairs={pairs.slice(0, screeningPairs)} topic={topic} />
      <Round title="Confirming: ten new wordings" pairs={pairs.slice(screeningPairs)} topic={topic} />
    </Page>
  );
}

export function AttemptPage({ id }: { id: string }): VNode {
  const loaded = useApi<Attempt>(`/attempts/${id}`, (attempt) => (attempt.status === "open" ? 600 : null));
  if (!loaded.data && loaded.error) return <Page title="Attempt" lead={loaded.error} />;
  return <Await loaded={loaded}>{(attempt) => <Played attempt={attempt} reload={loaded.reload} />}</Await>;
}
