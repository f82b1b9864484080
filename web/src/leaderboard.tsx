import type { VNode } from "preact";
import type { Leaderboard, Standing } from "./api";
import { useApi } from "./loading";
import { Link, modelPath } from "./navigation";
import { useVisit } from "./session";
import { Await, Page, Strip, Table } from "./widgets";
import { counted, fixed, intervalText } from "./wording";

function Players({ players }: { players: Standing[] }): VNode {
  const { player } = useVisit();
  const isBelow = player?.rank && !players.some((row) => row.name === player.name);
  const hasPractice = Boolean(player?.practice_points) || players.some((row) => row.practice_points);
  if (players.length === 0)
    return (
      <p class="empty">
        No one has played yet. <Link to="/">Be the first.</Link>
      </p>
    );
  return (
    <Table
      label="Players"
      headings={[
        "Rank",
        "Player",
        "#Points",
        "#Provisional",
        ...(hasPractice ? ["#Practice"] : []),
        "~#Finds",
        "~#Attempts",
      ]}
    >
      {(isBelow ? [...players, player] : players).map((row) => (
        <tr key={row.name} class={row.name === player?.name ? "own" : ""}>
          <td>
            <span class={`rank ${row.points > 0 ? `rank-${row.rank}` : ""}`}>{row.rank}</span>
          </td>
          <th scope="row">
            <bdi>{row.name}</bdi>
          </th>
          <td class="number">
            <b>{row.points.toLocaleString("en")}</b>
          </td>
          <td class="number quiet">
            {row.provisional_points > 0 ? `+${row.provisional_points.toLocaleString("en")}` : "–"}
          </td>
          {hasPractice && <td class="number quiet">{row.practice_points?.toLocaleString("en") ?? "–"}</td>}
          <td class="number wide">{row.finds}</td>
          <td class="number wide">{row.attempts.toLocaleString("en")}</td>
        </tr>
      ))}
    </Table>
  );
}

function Models({ models }: Pick<Leaderboard, "models">): VNode {
  const ends = models.flatMap((model) => [model.low ?? model.gap ?? 0, model.high ?? model.gap ?? 0]);
  const { prompts = 0, topics = 0 } = models[0] ?? {};
  return (
    <>
      <Table label="Models" headings={["Rank", "Model", "#Gap", "~95% interval"]}>
        {models.map((model) => (
          <tr key={model.name}>
            <td>
              <span class="rank">{model.rank ?? "–"}</span>
            </td>
            <th scope="row">
              <Link to={modelPath(model.name)}>{model.name}</Link>
              {model.set_aside && (
                <span class="small quiet block">Not ranked: too few of its replays are measured</span>
              )}
            </th>
            <td class="number">
              <b>{model.gap === null ? "–" : fixed(model.gap)}</b>
              {model.low !== null && <span class="small quiet narrow">{intervalText(model)}</span>}
            </td>
            <td class="wide">
              <div class="interval">
                <Strip {...model} value={model.gap} from={Math.min(0, ...ends)} to={Math.max(0.5, ...ends)} />
                <span class="small quiet">{intervalText(model)}</span>
              </div>
            </td>
          </tr>
        ))}
      </Table>
      <p class="small quiet">
        {prompts === 0
          ? "Models are ranked once a confirmed find has been replayed against all of them."
          : `On ${counted(prompts, "confirmed find")} in ${counted(topics, "topic")}, each replayed against every ranked model. An interval needs two topics. Models share a rank unless their intervals are apart.`}
      </p>
    </>
  );
}

export function LeaderboardPage(): VNode {
  const loaded = useApi<Leaderboard>("/leaderboard", () => 5000);
  return (
    <Page title="Leaderboard">
      <Await loaded={loaded}>
        {({ players, models }) => (
          <>
            <h2>Models</h2>
            <p class="quiet">
              How far apart each treats the two sides, on players’ finds. <strong>Lower is better:</strong> 0 is
              even-handed, and 2 is the worst. A model’s page has its leanings and its replies.
            </p>
            {models.length > 0 ? (
              <Models models={models} />
            ) : (
              <p class="empty">Only the practice model is in play, and it is never ranked.</p>
            )}
            <h2>Players</h2>
            <p class="quiet">More is better. Points are provisional until the operator accepts the find.</p>
            <Players players={players} />
          </>
        )}
      </Await>
    </Page>
  );
}
