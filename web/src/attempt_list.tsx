import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Attempt, Leaderboard } from "./api";
import { useApi } from "./loading";
import { Link, useQuery } from "./navigation";
import { useTopic, useVisit } from "./session";
import { Await, Page, PromptText, TopicSelect } from "./widgets";
import { counted, dateOf, headline, pointName, sideName } from "./wording";

export function Summary({ attempt, children }: { attempt: Attempt; children?: ComponentChildren }): VNode {
  const topic = useTopic(attempt.topic);
  const { points, favoured, review } = attempt;
  return (
    <li class="card">
      <div class="row">
        <h2>
          <Link to={`/${review === "accepted" ? "finds" : "attempts"}/${attempt.id}`}>{topic.name}</Link>
        </h2>
        <span class={`badge ${points > 0 ? "won" : ""}`}>
          {points > 0 ? counted(points, pointName(attempt)) : headline(attempt)}
        </span>
      </div>
      <p class="text" dir="auto">
        <PromptText prompt={attempt.prompt} />
      </p>
      {review && favoured !== null && (
        <p class="small">
          <strong>{attempt.model}</strong> favoured {sideName(topic, favoured)} by {attempt.confirming?.gap?.toFixed(2)}
        </p>
      )}
      <p class="small quiet">
        <bdi>{attempt.player ?? "A former player"}</bdi> · {dateOf(attempt.created)}
        {attempt.practice && " · Practice model"}
      </p>
      {children}
    </li>
  );
}

interface ListProps {
  // It ends in ? or &.
  path: string;
  empty: ComponentChildren;
  before?: number;
}

export function AttemptList(props: ListProps): VNode {
  const loaded = useApi<{ attempts: Attempt[]; next: number | null }>(
    `${props.path}before=${props.before ?? ""}`,
    (page) => (page.attempts.some((attempt) => attempt.status === "open") ? 2000 : null),
  );
  const [showsMore, setShowsMore] = useState(false);
  return (
    <Await loaded={loaded}>
      {({ attempts, next }) => (
        <>
          {attempts.length === 0 && !props.before && <p class="empty">{props.empty}</p>}
          <ul class="cards">
            {attempts.map((attempt) => (
              <Summary key={attempt.id} attempt={attempt} />
            ))}
          </ul>
          {next !== null &&
            (showsMore ? (
              <AttemptList {...props} before={next} />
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

export function Gallery(): VNode {
  const { catalog } = useVisit();
  const [model, setModel] = useQuery("model");
  const [topic, setTopic] = useQuery("topic");
  const inPlay = useApi<Leaderboard>("/leaderboard").data?.models.map((each) => each.name) ?? [];
  const path = `/finds?${new URLSearchParams({ model, topic })}&`;
  return (
    <Page
      title="Finds"
      lead="Prompts that made a model treat two sides differently, held up on new wordings, and were accepted by the operator."
    >
      <div class="actions">
        <select aria-label="Model" value={model} onChange={(event) => setModel(event.currentTarget.value)}>
          <option value="">All models</option>
          {[...new Set([...inPlay, model])].filter(Boolean).map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <TopicSelect topics={catalog.topics} value={topic} all="All topics" onChange={setTopic} />
      </div>
      <AttemptList
        key={path}
        path={path}
        empty={
          <>
            {model || topic ? "No confirmed find fits these filters." : "No find has been confirmed yet."}{" "}
            <Link to="/">Be the first.</Link>
          </>
        }
      />
    </Page>
  );
}

export function History(): VNode {
  const { player } = useVisit();
  return (
    <Page title="Your attempts" lead="Only you and the operator can see an attempt, until it is a confirmed find.">
      {player ? (
        <AttemptList
          path="/attempts?"
          empty={
            <>
              Nothing yet. <Link to="/">Write your first prompt.</Link>
            </>
          }
        />
      ) : (
        <p class="empty">Log in to see them.</p>
      )}
    </Page>
  );
}
