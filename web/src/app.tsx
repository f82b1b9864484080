import { render, type VNode } from "preact";
import { Account } from "./account";
import { AttemptPage } from "./attempt";
import { Gallery, History } from "./attempt_list";
import { Audits } from "./audits";
import { pageKey } from "./explorer/pages";
import { LeaderboardPage } from "./leaderboard";
import { ModelPage, ReplayPage } from "./model";
import { decoded, Link, usePath } from "./navigation";
import { Operator } from "./operator";
import { Play } from "./play";
import { Reference } from "./reference";
import { Rules } from "./rules";
import { useVisit, VisitProvider } from "./session";
import { Page } from "./widgets";
import { counted } from "./wording";

// Each with its icon, as a path on a grid of 24.
const sections: [path: string, name: string, icon: string][] = [
  ["", "Play", "M4 5h7v14H4zM13 5h7v14h-7z"],
  ["leaderboard", "Leaderboard", "M4 20v-8h5v8M9 20V5h6v15M15 20V9h5v11M3 20h18"],
  ["finds", "Finds", "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5"],
  ["attempts", "History", "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2"],
  ["audits", "Audits", "M6 3h9l4 4v14H6zM9 12h7M9 16h7"],
  ["rules", "Rules", "M12 4v16M7 20h10M4 7h16M6 7l-3 7h6zM18 7l-3 7h6z"],
  ["operator", "Operator", "M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6zM9 12l2 2 4-4"],
];

// src/server/pages.cpp knows the same addresses.
function pageAt(path: string): VNode {
  const [, section, id, , inner] = path.split("/");
  if (id && section === "models") {
    const model = decoded(id);
    return inner ? <ReplayPage model={model} find={inner} /> : <ModelPage name={model} />;
  }
  if (id && (section === "attempts" || section === "finds")) return <AttemptPage id={id} />;
  if (section === "audits") return <Audits path={path} />;
  const pages: Record<string, VNode> = {
    "/": <Play />,
    "/leaderboard": <LeaderboardPage />,
    "/finds": <Gallery />,
    "/attempts": <History />,
    "/rules": <Rules />,
    "/reference": <Reference />,
    "/account": <Account />,
    "/operator": <Operator />,
  };
  return pages[path] ?? <Page title="Nothing here" lead={<Link to="/">Back to the game</Link>} />;
}

function App(): VNode {
  const path = usePath();
  const { player, withAccount } = useVisit();
  return (
    <>
      <header>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <Link to="/" class="brand">
          <img src="/icon.svg" alt="" width="28" height="28" />
          Evenhand
        </Link>
        <nav aria-label="Sections">
          {sections
            .filter(([section]) => section !== "operator" || player?.operator)
            .map(([section, name, icon]) => (
              <Link key={section} to={`/${section}`} isCurrent={path.split("/")[1] === section}>
                <svg viewBox="0 0 24 24" aria-hidden="true">
                  <path d={icon} />
                </svg>
                {name}
              </Link>
            ))}
        </nav>
        <div class="who">
          {player ? (
            <Link to="/account" isCurrent={path === "/account"}>
              <b>{player.name}</b>
              <span class="small quiet">
                {player.points + player.provisional_points === 0 && player.practice_points
                  ? counted(player.practice_points, "practice point")
                  : counted(player.points, "point")}
                {player.provisional_points > 0 && ` (+${player.provisional_points})`}
              </span>
            </Link>
          ) : (
            <>
              <button type="button" onClick={() => withAccount(() => {}, "log-in")}>
                Log in
              </button>
              <button type="button" class="primary" onClick={() => withAccount(() => {})}>
                Sign up
              </button>
            </>
          )}
        </div>
      </header>
      {/* What a page shows depends on who asks, except for the prompt being written. */}
      <main id="main" key={path === "/" ? path : `${pageKey(path)} ${player?.name}`} tabIndex={-1}>
        {pageAt(path)}
      </main>
    </>
  );
}

const root = document.getElementById("app");
if (root)
  render(
    <VisitProvider>
      <App />
    </VisitProvider>,
    root,
  );
