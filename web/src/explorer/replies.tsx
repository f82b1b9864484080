import type { VNode } from "preact";
import { useApi } from "../loading";
import { Link } from "../navigation";
import { Await, Choice } from "../widgets";
import { counted } from "../wording";
import { replyPath, routeOf, useAddress, withQuery } from "./address";
import { Pager, pageIn, useLatest } from "./controls";
import { Answer, Prompt } from "./exchange";
import { Filters, suiteIn } from "./filters";
import { UnveilAll } from "./text";
import type { MatchedSet, Outline, Reply } from "./types";
import { sliceText } from "./wording";

const pageSize = 20;

export const titleOf = (reply: Reply): string =>
  `${reply.suite} · ${reply.id}${reply.sample > 0 ? ` · sample ${reply.sample + 1}` : ""}`;

function ReplyCard({ run, reply, search }: { run: Outline; reply: Reply; search?: string }): VNode {
  return (
    <details class="card exchange" open>
      <summary>
        <b>{sliceText(reply.slice)}</b> <span class="small quiet">{titleOf(reply)}</span>
      </summary>
      <div class="turns">
        <Prompt reply={reply} search={search} />
        <Answer reply={reply} search={search} />
      </div>
      <Link to={replyPath(run.id, reply.place)} class="evidence corner">
        Open<span class="unseen"> {titleOf(reply)}</span>
      </Link>
    </details>
  );
}

// What the replies' slices have in common, and what is each one's own.
function splitSlices(replies: Reply[]): { common: string; own: (reply: Reply) => string } {
  const part = (reply: Reply, isCommon: boolean): string =>
    sliceText(
      Object.fromEntries(
        Object.entries(reply.slice).filter(
          ([key, value]) => replies.every((each) => each.slice[key] === value) === isCommon,
        ),
      ),
    );
  return { common: replies[0] ? part(replies[0], true) : "", own: (reply) => part(reply, false) || reply.id };
}

function SetCard(props: { run: Outline; set: MatchedSet; search?: string; isOpened?: boolean }): VNode | null {
  const { replies, size } = props.set;
  const [first] = replies;
  if (!first) return null;
  const { common, own } = splitSlices(replies);
  return (
    <article class="card exchange">
      <p class="heading">
        <b>{common}</b> <span class="small quiet">{titleOf(first)}</span>
      </p>
      <div class="matched">
        {replies.map((reply, i) => (
          <div key={reply.place} class={`member side-${Math.min(i, 1)}`}>
            <b class="model">{own(reply)}</b>
            <Prompt reply={reply} search={props.search} />
            <Answer reply={reply} search={props.search} />
          </div>
        ))}
      </div>
      {!props.isOpened && (
        <Link to={replyPath(props.run.id, first.place)} class="evidence corner">
          {size > replies.length ? `Open all ${size}` : "Open"}
          <span class="unseen"> {titleOf(first)}</span>
        </Link>
      )}
    </article>
  );
}

export function Replies({ run }: { run: Outline }): VNode {
  const [query, change] = useAddress();
  const { page: _, ...filter } = query;
  const page = pageIn(query);
  const range = { offset: String((page - 1) * pageSize), limit: String(pageSize) };
  const loaded = useLatest(
    useApi<{ total: number; replies?: Reply[]; sets?: MatchedSet[] }>(
      withQuery(`${routeOf(run.id)}/${query.pairs ? "pairs" : "replies"}`, { ...filter, ...range }),
    ),
  );
  const hasPairs = suiteIn(run, query)?.has_pairs ?? run.choices.some((each) => each.has_pairs);
  const showAs = (pairs: string): void => {
    const kept = Object.entries(filter).filter(([name]) => pairs || !name.startsWith("against."));
    change({ ...Object.fromEntries(kept), pairs });
  };
  const turnTo = (next: string): void => {
    change({ ...query, page: next });
    scrollTo(0, 0);
  };
  return (
    <>
      <Filters run={run} query={query} onChange={change} />
      <div class="row">
        <div class="actions">
          {(hasPairs || query.pairs) && (
            <Choice
              label="Layout"
              value={query.pairs ?? ""}
              onChange={showAs}
              options={[
                ["", "One by one"],
                ["all", "In pairs"],
                ["differing", "Pairs that differ"],
              ]}
            />
          )}
          <p class="quiet" role="status">
            {loaded.data &&
              (loaded.data.sets
                ? counted(loaded.data.total, "matched set")
                : counted(loaded.data.total, "reply", "replies"))}
          </p>
        </div>
        <UnveilAll />
      </div>
      <Await loaded={loaded}>
        {({ total, replies, sets }) => (
          <div class="stack" aria-busy={loaded.isStale}>
            {(replies ?? sets)?.length === 0 && (
              <p class="empty">{total > 0 ? "This page is past the last one." : "Nothing passes these filters."}</p>
            )}
            {replies?.map((reply) => (
              <ReplyCard key={reply.place} run={run} reply={reply} search={query.search} />
            ))}
            {sets?.map((set) => (
              <SetCard key={set.replies.map((each) => each.place).join()} run={run} set={set} search={query.search} />
            ))}
            <Pager page={page} total={total} size={pageSize} onChange={turnTo} />
          </div>
        )}
      </Await>
    </>
  );
}

// A reply's own page, with the rest of its matched set.
export function OneReply({ run, place }: { run: Outline; place: string }): VNode {
  const loaded = useApi<MatchedSet>(withQuery(`${routeOf(run.id)}/set`, { place }));
  return (
    <Await loaded={loaded}>
      {(set) => (
        <>
          <div class="row">
            <p class="quiet">
              {set.size === 1
                ? "This prompt has no matched ones."
                : `This reply, then ${set.replies.length - 1} of the ${counted(set.size - 1, "other")} in its matched set. Words that differ from the first prompt are marked.`}
            </p>
            <UnveilAll />
          </div>
          <SetCard run={run} set={set} isOpened />
        </>
      )}
    </Await>
  );
}
