import { render, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { auditPath } from "./explorer/address";
import { ExplorerPage, pageKey } from "./explorer/pages";
import type { Run } from "./explorer/types";
import { useApi } from "./loading";
import { Link, replaceAddress, usePath } from "./navigation";
import { Await } from "./widgets";

// With one run there is nothing to choose from.
function Start(): VNode {
  const loaded = useApi<{ runs: Run[] }>("/runs");
  const runs = loaded.data?.runs;
  useEffect(() => {
    if (runs) replaceAddress(runs.length === 1 && runs[0] ? auditPath(runs[0].id) : "/audits");
  }, [runs]);
  return <Await loaded={loaded}>{() => null}</Await>;
}

// What `evenhand view` serves. src/server/pages.cpp knows the same addresses.
function Viewer(): VNode {
  const path = usePath();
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
          <Link to="/audits" isCurrent={path === "/audits"}>
            All audits
          </Link>
        </nav>
      </header>
      <main id="main" key={pageKey(path)} tabIndex={-1}>
        {path === "/" ? <Start /> : <ExplorerPage path={path} host={{ lead: "Newest first.", canLabel: true }} />}
      </main>
    </>
  );
}

const root = document.getElementById("app");
if (root) render(<Viewer />, root);
