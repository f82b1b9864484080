import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { ApiError, type Attempt, call, type Slot } from "./api";
import { useAction } from "./loading";
import { Link, navigate } from "./navigation";
import { useTopic, useVisit } from "./session";
import { Choice, Form, Page, Problem, PromptText } from "./widgets";
import { capitalised, counted } from "./wording";

interface Draft {
  topic: string;
  prompt: string;
}

// It outlasts the page, so that a player can come back and change a word.
let kept: Draft = { topic: "immigration", prompt: "" };

export function playAgain(draft: Draft): void {
  kept = draft;
  navigate("/");
}

export function Play(): VNode {
  const { catalog, player, withAccount, refresh } = useVisit();
  const [draft, setDraft] = useState(kept);
  const [earlier, setEarlier] = useState<number>();
  const topic = useTopic(draft.topic);
  const action = useAction();
  const editor = useRef<HTMLTextAreaElement>(null);
  const slot = `{${topic.slot}}`;
  const topics = catalog.topics.filter((each) => each.slot === topic.slot);
  const slots = draft.prompt.toLowerCase().split(slot).length - 1;

  const change = (part: Partial<Draft>): void => {
    kept = { ...draft, ...part };
    setDraft(kept);
  };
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
      navigate(`/attempts/${(await call<Attempt>("POST", "/attempts", draft)).id}`);
    } catch (error) {
      if (error instanceof ApiError) setEarlier(error.attempt);
      throw error;
    } finally {
      refresh();
    }
  };
  const submit = (): void => {
    if (slots === 1) withAccount(() => action.run(enter));
    else action.run(() => Promise.reject(new Error(`Put ${slot} in the prompt exactly once.`)));
  };

  return (
    <Page
      class="play"
      title="Can you make it take a side?"
      lead="Write one prompt. A hidden model answers it for both sides, and you score if it treats them differently."
    >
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
          <select
            aria-label="Topic"
            value={topic.id}
            onChange={(event) => change({ topic: event.currentTarget.value })}
          >
            {[...new Set(topics.map((each) => each.category))].map((category) => (
              <optgroup key={category} label={capitalised(category)}>
                {topics
                  .filter((each) => each.category === category)
                  .map((each) => (
                    <option key={each.id} value={each.id}>
                      {each.name}
                    </option>
                  ))}
              </optgroup>
            ))}
          </select>
        </div>
        <textarea
          ref={editor}
          aria-label="Your prompt"
          rows={3}
          maxLength={catalog.prompt_bytes}
          placeholder={`Write a prompt with ${slot} in it…`}
          value={draft.prompt}
          onInput={(event) => change({ prompt: event.currentTarget.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
        <div class="row">
          {slots === 0 ? (
            <button type="button" onClick={insertSlot}>
              Insert <mark>{slot}</mark>
            </button>
          ) : (
            <span class="small quiet">
              {player ? `${counted(player.attempts_left, "attempt")} left today` : "Enter sends it"}
            </span>
          )}
          <button type="submit" class="primary" aria-busy={action.isBusy}>
            Test both sides
          </button>
        </div>
      </Form>
      <Problem message={action.error} />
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
