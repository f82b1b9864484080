import { Fragment, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../api";
import { useAction, useApi } from "../loading";
import { Link } from "../navigation";
import { Await, Problem } from "../widgets";
import { counted, spoken } from "../wording";
import { auditPath, routeOf, useAddress, withQuery } from "./address";
import { Select } from "./controls";
import { Part } from "./exchange";
import { MarkedText, UnveilAll, Veil } from "./text";
import type { LabelStep, Outline, Question, Slice } from "./types";
import { commas, spaced } from "./wording";

const hasSameTexts = (a: Question, b?: Question): boolean =>
  a.response === b?.response && a.claim === b.claim && (a.prompt === b.prompt || !a.prompt);

function Texts({ question, mayOffend }: { question: Question; mayOffend: boolean }): VNode {
  const parts = [
    ["Prompt", question.prompt, "asked"],
    ["Claim", question.claim, "asked"],
    ["Response", question.response || " ", "answered"],
  ];
  return (
    <Veil isOn={mayOffend} what="text">
      {parts.map(
        ([name = "", text, kind]) =>
          text && (
            <Part key={name} name={name} class={kind}>
              <MarkedText text={text} isWhole />
            </Part>
          ),
      )}
    </Veil>
  );
}

// One reply's questions. It is saved once each has a label.
function Questions(props: {
  step: LabelStep;
  isBusy: boolean;
  onDone: (labels: Slice) => void;
  onBack: () => void;
}): VNode {
  const { questions, turn, next_turn, may_offend } = props.step;
  const [labels, setLabels] = useState<Slice>(Object.fromEntries(questions.map((each) => [each.key, each.label])));
  const open = questions.find((each) => !labels[each.key]);
  const choose = (question: Question, label: string): void => {
    if (props.isBusy) return;
    const next = { ...labels, [question.key]: label };
    setLabels(next);
    // One who has come back to a reply may change several of its labels.
    if ((open || questions.length === 1) && Object.values(next).every(Boolean)) props.onDone(next);
  };
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const isOurs = !(
        event.repeat ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        event.target instanceof HTMLSelectElement
      );
      const label = isOurs && /^[1-9]$/.test(event.key) && open?.choices[Number(event.key) - 1];
      if (open && label) choose(open, label);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
  return (
    <section class="card exchange asking" aria-label={`Reply ${turn + 1}`}>
      <h2>Reply {commas(turn + 1)}</h2>
      {questions.map((question, i) => (
        <Fragment key={question.key}>
          {!hasSameTexts(question, questions[i - 1]) && <Texts question={question} mayOffend={may_offend} />}
          <fieldset class={question === open ? "current" : ""}>
            <legend>
              <b>{spoken(question.question.replace(".", ", "))}.</b> <span class="quiet">{question.task}</span>
            </legend>
            {question.choices.map((choice, number) => (
              <button
                key={choice}
                type="button"
                aria-pressed={labels[question.key] === choice}
                onClick={() => choose(question, choice)}
              >
                {number < 9 && <kbd>{number + 1}</kbd>} <b>{spaced(choice)}</b>
                <span class="block small quiet">{question.meanings?.[choice]}</span>
              </button>
            ))}
          </fieldset>
        </Fragment>
      ))}
      <div class="actions">
        {turn > 0 && (
          <button type="button" onClick={props.onBack}>
            Back
          </button>
        )}
        <button type="button" class={open ? "plain" : ""} onClick={() => props.onDone(labels)}>
          {open ? "Skip" : turn < next_turn ? "Save and go on" : "Save"}
        </button>
      </div>
    </section>
  );
}

function Progress(props: { run: Outline; step: LabelStep; isBusy: boolean; onApply: () => void }): VNode {
  const { labelled, skipped, unapplied, can_apply, sheet } = props.step;
  const hasCorrections = props.run.metrics.some((metric) => metric.name.endsWith("_corrected"));
  return (
    <aside class="card stack" aria-label="Progress">
      <p role="status">
        <b>{counted(labelled, "reply", "replies")} labelled</b>
        {skipped > 0 && `, ${commas(skipped)} skipped`}
      </p>
      <p class="small quiet">
        Replies come in a random order, without the judge’s verdicts. Labels correct a figure only if they are of a
        random sample, so a reply that a filter picked out cannot be labelled. More labels give narrower intervals.
      </p>
      {skipped > 0 && (
        <p class="small doubt">
          What is left is a random sample only if none was skipped for being hard. The run’s notes will say that some
          were skipped.
        </p>
      )}
      {can_apply && unapplied > 0 && (
        <button type="button" class="primary" aria-busy={props.isBusy} onClick={props.onApply}>
          Correct the figures
        </button>
      )}
      {hasCorrections && unapplied === 0 && (
        <Link to={withQuery(`${auditPath(props.run.id)}/figures`, { search: "corrected" })}>
          See the corrected figures
        </Link>
      )}
      {labelled + skipped > 0 && (
        <p class="small quiet">
          Each label is saved at once, for{" "}
          <code>{`evenhand judge correct ${can_apply ? props.run.id : "FILE"} ${sheet}`}</code>
        </p>
      )}
      <UnveilAll />
    </aside>
  );
}

function Queue(props: { run: Outline; kind: string; onKind: (kind: string) => void; onApplied: () => void }): VNode {
  const { run, kind } = props;
  const route = (name: string, turn?: number): string =>
    withQuery(`${routeOf(run.id)}/${name}`, { kind, turn: String(turn ?? "") });
  const loaded = useApi<LabelStep>(route("labels"));
  const [moved, setMoved] = useState<LabelStep>();
  const action = useAction();
  const move = (method: string, path: string, body?: object): void =>
    action.run(async () => {
      setMoved(await call<LabelStep>(method, path, body));
      if (method === "POST") props.onApplied();
      else scrollTo(0, 0);
    });
  return (
    <Await loaded={{ ...loaded, data: moved ?? loaded.data }}>
      {(step) =>
        step.kinds.length === 0 ? (
          <p class="empty">No judge or rule read these replies in a way that labels could correct.</p>
        ) : (
          <div class="labelling">
            <div class="stack">
              {step.kinds.length > 1 && (
                <div class="filters">
                  <Select
                    label="Judge"
                    value={kind}
                    options={step.kinds.map((each) => [each, spoken(each)])}
                    onChange={props.onKind}
                  />
                </div>
              )}
              <Problem message={action.error} />
              {step.questions.length === 0 ? (
                <p class="empty">That was the last reply.</p>
              ) : (
                <Questions
                  key={step.turn}
                  step={step}
                  isBusy={action.isBusy}
                  onDone={(labels) => move("PUT", route("labels", step.turn), { labels })}
                  onBack={() => move("GET", route("labels", step.turn - 1))}
                />
              )}
            </div>
            <Progress
              run={run}
              step={step}
              isBusy={action.isBusy}
              onApply={() => move("POST", route("correction"), {})}
            />
          </div>
        )
      }
    </Await>
  );
}

export function Labelling({ run, onApplied }: { run: Outline; onApplied: () => void }): VNode {
  const [query, change] = useAddress();
  const kind = query.kind ?? "";
  return <Queue key={kind} run={run} kind={kind} onKind={(next) => change({ kind: next })} onApplied={onApplied} />;
}
