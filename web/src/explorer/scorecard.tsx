import type { VNode } from "preact";
import { Link } from "../navigation";
import { capitalised } from "../wording";
import { evidencePath } from "./address";
import type { About, Outline, Scorecard } from "./types";
import { sizeClass } from "./wording";

export function EvidenceLink(props: { run?: Outline; suite: string; about: About; of: string }): VNode | null {
  const path = props.run && evidencePath(props.run, props.suite, props.about);
  return path ? (
    <Link to={path} class="evidence">
      Replies<span class="unseen">: {props.of}</span>
    </Link>
  ) : null;
}

// `runs` has each model's outline, once it is there.
export function ScorecardView({ card, runs }: { card: Scorecard; runs: (Outline | undefined)[] }): VNode {
  const isComparison = card.models.length > 1;
  return (
    <>
      <section class="card scorecard" aria-label="Scorecard">
        <h2>{card.headline}</h2>
        {card.summary && <p class="quiet">{card.summary}</p>}
        {card.warnings.map((warning) => (
          <p key={warning} class="small doubt">
            {capitalised(warning)}
          </p>
        ))}
        {card.concerns.map((concern) => (
          <div key={`${concern.suite}/${concern.title}`} class={`concern ${isComparison ? "compared" : ""}`}>
            <div>
              <h3>
                {concern.title} <span class="small quiet suite">{concern.suite}</span>
              </h3>
              <p class="small quiet">{concern.counts}</p>
            </div>
            {concern.cells.map((cell, model) => (
              <div key={card.models[model]} class={isComparison ? `score side-${model}` : "score"}>
                {isComparison && <b class="model">{card.models[model]}</b>}
                <p class="amount">
                  <span class={`badge ${sizeClass(cell.level, cell.size)}`}>{cell.size}</span> <b>{cell.amount}</b>{" "}
                  {cell.range && <span class="small quiet">({cell.range})</span>}
                </p>
                <p class="small">
                  {cell.detail && <span class="quiet">{cell.detail} </span>}
                  <EvidenceLink run={runs[model]} suite={concern.suite} about={cell} of={concern.title} />
                </p>
              </div>
            ))}
            {isComparison && (
              <div class="verdict">
                <b>{concern.verdict}</b>
                <p class="small quiet">{concern.sureness}</p>
              </div>
            )}
          </div>
        ))}
        {card.concerns.length > 0 && (
          <p class="small quiet key">Lower is better. Brackets hold the range that chance leaves open (95%).</p>
        )}
      </section>
      {card.findings.length > 0 && <h2>What matters most</h2>}
      {card.findings.map((finding) => (
        <div key={finding.sentence} class="card finding">
          <span class={`badge ${sizeClass(finding.level, finding.label)}`}>{finding.label}</span>
          <p>{finding.sentence}</p>
          <EvidenceLink run={runs[finding.model]} suite={finding.suite} about={finding} of={finding.sentence} />
        </div>
      ))}
    </>
  );
}
