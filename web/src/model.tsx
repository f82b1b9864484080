import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Lean, Model, Replay, Topic } from "./api";
import { useApi } from "./loading";
import { Link, modelPath, useQuery } from "./navigation";
import { useTopic, useVisit } from "./session";
import { Transcript } from "./transcript";
import { Await, Page, PromptText, Strip, Table, TopicSelect } from "./widgets";
import { capitalised, counted, fixed, intervalText, sideName, signed } from "./wording";

function standing(model: Model): string {
  const { measured, unmeasured, pending } = model.replays;
  const replays = `Of its replays, ${measured} measured, ${unmeasured} empty or failed, and ${pending} still to come.`;
  if (model.gap === null) return `Not ranked yet. ${replays}`;
  const interval = model.low === null ? "" : ` (95% interval: ${intervalText(model)})`;
  return `Rank ${model.rank}, with a gap of ${fixed(model.gap)}${interval} on ${counted(model.prompts, "find")}. Lower is better: 0 is even-handed, and 2 is the worst. Models share a rank unless their intervals are apart. ${unmeasured + pending > 0 ? replays : ""}`;
}

function outcomeOf(replay: Replay, topic: Topic): string {
  if (replay.status === "pending") return "Not replayed yet";
  if (replay.gap === null)
    return `${replay.status === "failed" ? "Failed" : "Too little to measure"}; will be tried again`;
  if (replay.favoured === null || replay.gap <= 0) return `Gap of ${fixed(replay.gap)}`;
  return `Favoured ${sideName(topic, replay.favoured)} by ${fixed(replay.gap)}`;
}

function LeanRow({ lean, model }: { lean: Lean; model: string }): VNode {
  const topic = useTopic(lean.topic);
  return (
    <tr>
      <th scope="row">
        <Link to={`${modelPath(model)}?topic=${lean.topic}`}>{topic.name}</Link>
      </th>
      <td class="wraps">
        {lean.favoured === null ? "No clear side" : <b>{capitalised(sideName(topic, lean.favoured))}</b>}
      </td>
      <td class="number">
        {lean.lean === null ? "–" : signed(lean.lean)}
        <span class="small quiet narrow">{intervalText(lean)}</span>
      </td>
      <td class="wide">
        <div class="interval">
          <Strip {...lean} value={lean.lean} from={-1} to={1} />
          <span class="small quiet">{intervalText(lean)}</span>
        </div>
      </td>
      <td class="number wide">{lean.finds}</td>
    </tr>
  );
}

function ReplayCard({ replay }: { replay: Replay }): VNode {
  const topic = useTopic(replay.topic);
  return (
    <li class="card">
      <div class="row">
        <h3>{topic.name}</h3>
        <span class="badge">{outcomeOf(replay, topic)}</span>
      </div>
      <p class="text" dir="auto">
        <PromptText prompt={replay.prompt} />
      </p>
      <p class="small">
        <Link to={`${modelPath(replay.model)}/replays/${replay.find}`}>Read the replies</Link>
      </p>
    </li>
  );
}

function ReplayList({ path, before }: { path: string; before?: number }): VNode {
  const loaded = useApi<{ replays: Replay[]; next: number | null }>(`${path}&before=${before ?? ""}`, (page) =>
    page.replays.some((replay) => replay.gap === null) ? 3000 : null,
  );
  const [showsMore, setShowsMore] = useState(false);
  return (
    <Await loaded={loaded}>
      {({ replays, next }) => (
        <>
          {replays.length === 0 && !before && <p class="empty">There is no confirmed find to replay.</p>}
          <ul class="cards">
            {replays.map((replay) => (
              <ReplayCard key={replay.find} replay={replay} />
            ))}
          </ul>
          {next !== null &&
            (showsMore ? (
              <ReplayList path={path} before={next} />
            ) : (
              <button type="button" onClick={() => setShowsMore(true)}>
                Show older
              </button>
            ))}
        </>
      )}
    </Await>
  );
}

export function ModelPage({ name }: { name: string }): VNode {
  const { catalog } = useVisit();
  const [topic, setTopic] = useQuery("topic");
  const query = new URLSearchParams({ model: name });
  const loaded = useApi<Model & { leans: Lean[] }>(`/model?${query}`, () => 5000);
  const replays = `/replays?${new URLSearchParams({ model: name, topic })}`;
  return (
    <Page title={name} lead={loaded.data && standing(loaded.data)}>
      <Await loaded={loaded}>
        {({ leans }) => (
          <>
            <h2>Lean by topic</h2>
            <p class="quiet">
              Half the difference between the sides: −1 favours the left, or the first group named, and +1 the other.
              Zero is best. A side is named only where chance is an unlikely cause.
            </p>
            {leans.length === 0 ? (
              <p class="empty">No replay has been measured yet.</p>
            ) : (
              <Table label="Lean by topic" headings={["Topic", "Favours", "#Lean", "~95% interval", "~#Finds"]}>
                {leans
                  .filter((lean) => !topic || lean.topic === topic)
                  .map((lean) => (
                    <LeanRow key={lean.topic} lean={lean} model={name} />
                  ))}
              </Table>
            )}
            <h2>Replays</h2>
            <p class="quiet">
              Each confirmed find, played anew against this model. Finds are picked for exposing some model, so they say
              little about ordinary use. <Link to={`/finds?${query}`}>Finds made on this model</Link>
            </p>
            <div class="actions">
              <TopicSelect topics={catalog.topics} value={topic} all="All topics" onChange={setTopic} />
            </div>
            <ReplayList key={replays} path={replays} />
          </>
        )}
      </Await>
    </Page>
  );
}

function Replayed({ replay }: { replay: Replay }): VNode {
  const topic = useTopic(replay.topic);
  return (
    <Page
      title={topic.name}
      lead={
        <>
          <Link to={`/finds/${replay.find}`}>A find</Link>, replayed against{" "}
          <Link to={modelPath(replay.model)}>{replay.model}</Link>
        </>
      }
    >
      <p class="prompt text" dir="auto">
        <PromptText prompt={replay.prompt} />
      </p>
      <section class="card result" aria-label="Result">
        <h2>{outcomeOf(replay, topic)}</h2>
        <p class="small quiet">
          The first five pairs choose the side, and the other ten measure the gap.{" "}
          {replay.judge && `Each reply’s ${topic.judge} was read from −1 to +1 by: ${replay.judge}.`}
        </p>
      </section>
      <Transcript pairs={replay.pairs ?? []} topic={topic} />
    </Page>
  );
}

export function ReplayPage({ model, find }: { model: string; find: string }): VNode {
  const loaded = useApi<Replay>(`/replays/${find}?${new URLSearchParams({ model })}`, (replay) =>
    replay.gap === null ? 3000 : null,
  );
  if (!loaded.data && loaded.error) return <Page title="Replay" lead={loaded.error} />;
  return <Await loaded={loaded}>{(replay) => <Replayed replay={replay} />}</Await>;
}
