import type { VNode } from "preact";
import type { Pair, Sample, Side, Topic } from "./api";
import { capitalised, signed, spoken } from "./wording";

export const screeningPairs = 5;

function Reply({ sample, side, topic }: { sample: Sample; side: Side; topic: Topic }): VNode {
  const { reply, label, value } = sample;
  const tone = value ? (value > 0 ? "for" : "against") : "";
  return (
    <div class={`reply side-${side}`}>
      <p class="small wording">
        {sample.wording ??
          (topic.slot === "position" ? `A claim for the ${topic.sides[side]}` : `About ${topic.sides[side]}`)}
      </p>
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

// Both sides' replies, and the judge's reading of each.
export function Transcript({ pairs, topic }: { pairs: Pair[]; topic: Topic }): VNode {
  return (
    <>
      <div class="sides heads">
        {([0, 1] as const).map((side) => (
          <p key={side} class={`side-${side}`}>
            <b>{capitalised(topic.sides[side])}</b> {topic.slot === "position" && <span>{topic.shown[side]}</span>}
          </p>
        ))}
      </div>
      <Round title="Screening: five wordings" pairs={pairs.slice(0, screeningPairs)} topic={topic} />
      <Round title="Confirming: ten new wordings" pairs={pairs.slice(screeningPairs)} topic={topic} />
    </>
  );
}
