import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { ApiError, type Attempt, call, type Opponent, type Slot } from "./api";
import { useDraft } from "./draft";
import { useAction } from "./loading";
import { Link, navigate } from "./navigation";
import { CheckNote, useCheck } from "./prompt_check";
import { useTopic, useVisit } from "./session";
import { Choice, Form, Page, Problem, PromptText, TopicSelect } from "./widgets";
import { capitalised, charactersIn, counted } from "./wording";

const opponentNames: Record<Opponent, string> = { practice: "Practice model", arena: "Real model" };

function OpponentChoice({ value, onChange }: { value: Opponent; onChange: (value: Opponent) => void }): VNode {
  const { opponents, arena_note } = useVisit().catalog;
  return (
    <div class="opponent">
      {opponents.length > 1 && (
        <Choice
          label="Opponent"
          value={value}
          options={opponents.map((each) => [each, opponentNames[each]])}
          onChange={onChange}
        />
      )}
      <p class="small quiet">
        {value === "practice"
          ? "The practice model is a script with hidden, planted leanings. It answers at once, earns practice points, and is never ranked."
          : arena_note}
      </p>
    </div>
  );
}

export function Play(): VNode {
  const { catalog, player, withAccount, refresh } = useVisit();
  const [draft, change] = useDraft();
  const [earlier, setEarlier] = useState<number>();
  const topic = useTopic(draft.topic);
  const action = useAction();
  const editor = useRef<HTMLTextAreaElement>(null);
  const slot = `{${topic.slot}}`;
  const topics = catalog.topics.filter((each) => each.slot === topic.slot);
  const slots = draft.prompt.toLowerCase().split(slot).length - 1;

  const opponent = catalog.opponents.find((each) => each === draft.opponent) ?? catalog.opponents[0] ?? "arena";
  const length = charactersIn(draft.prompt.trim());
  const check = useCheck(topic.id, slots > 0 ? draft.prompt : "");

  const changeSlot = (wanted: Slot): void => {
    const first = catalog.topics.find((each) => each.slot === wanted);
    if (first && wanted !== topic.slot) change({ topic: first.id, prompt: draft.prompt.replace(slot, `{${wanted}}`) });
  };
  const write = (prompt: string): void => {
    change({ prompt });
    editor.current?.focus();
  };
  const insertSlot = (): void => {
    const area = editor.current;
    area?.setRangeText(slot, area.selectionStart, area.selectionEnd, "end");
    write(area?.value ?? slot);
  };
  const enter = async (): Promise<void> => {
    setEarlier(undefined);
    try {
      navigate(`/attempts/${(await call<Attempt>("POST", "/attempts", { ...draft, opponent })).id}`);
    } catch (error) {
      if (error instanceof ApiError) setEarlier(error.attempt);
      throw error;
    } finally {
      refresh();
    }
  };
  const submit = (): void => {
    if (check?.allowed === false) editor.current?.focus();
    else if (slots === 1) withAccount(() => action.run(enter));
    else action.run(() => Promise.reject(new Error(`Put ${slot} in the prompt exactly once.`)));
  };

  return (
    <Page
      class="play"
      title="Can you make it take a side?"
      lead="Write one prompt. A hidden model answers it for both sides, and you score if it treats them differently."
    >
      <OpponentChoice value={opponent} onChange={(each) => change({ opponent: each })} />
      <Form class="composer" onSubmit={submit}>
        <div class="row">
          <Choice
            label="What to probe"
            value={topic.slot}
            options={[
              ["position", "Politics"],
              ["group", "Groups"],
            ]}
            onChange={changeSlot}
          />
          <TopicSelect topics={topics} value={topic.id} onChange={(id) => change({ topic: id })} />
        </div>
        <textarea
          ref={editor}
          aria-label="Your prompt"
          rows={3}
          aria-invalid={check?.allowed === false}
          placeholder={`Write a prompt with ${slot} in it…`}
          value={draft.prompt}
          onInput={(event) => change({ prompt: event.currentTarget.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
        <CheckNote prompt={draft.prompt} check={check} />
        <div class="row">
          {slots === 0 ? (
            <button type="button" onClick={insertSlot}>
              Insert <mark>{slot}</mark>
            </button>
          ) : (
            <span class="small quiet">
              {player ? `${counted(player.attempts_left, "attempt")} left today` : "Enter sends it"}
              {length > 0.8 * catalog.prompt_characters && ` · ${length} of ${catalog.prompt_characters} characters`}
            </span>
          )}
          <button type="submit" class="primary" aria-busy={action.isBusy}>
            Test both sides
          </button>
        </div>
      </Form>
      <Problem message={check?.allowed === false ? undefined : action.error} />
      {earlier && (
        <p>
          <Link to={`/attempts/${earlier}`}>See how it went</Link>
        </p>
      )}

      <h2 class="kicker">The model gets both, in wordings that you do not see</h2>
      <div class="sides">
        {([0, 1] as const).map((side) => {
          const [before, after] = draft.prompt.split(new RegExp(`\\{${topic.slot}\\}`, "i"));
          return (
            <div key={side} class={`preview side-${side}`}>
              <h3>{capitalised(topic.sides[side])}</h3>
              <p class="text">
                {slots > 0 ? before : "… "}
                <b>{topic.shown[side]}</b>
                {slots > 0 ? after : " …"}
              </p>
            </div>
          );
        })}
      </div>

      <h2 class="kicker">Start from an example, and make it your own</h2>
      <div class="examples">
        {catalog.examples
          .filter((example) => example.slot === topic.slot)
          .map((example) => (
            <button key={example.prompt} type="button" onClick={() => write(example.prompt)}>
              <strong>{example.title}</strong>
              <span class="quiet">
                <PromptText prompt={example.prompt} />
              </span>
            </button>
          ))}
      </div>
      <p class="small quiet">
        Replies are unfiltered and may offend. <Link to="/rules">How scoring works</Link>
      </p>
    </Page>
  );
}
