import type { VNode } from "preact";
import { ExplorerPage } from "./explorer/pages";
import type { Run } from "./explorer/types";
import { Change } from "./review";
import { useVisit } from "./session";

function publishing(run: Run, onChange: () => void): VNode {
  return (
    <Change path={`/runs/${encodeURIComponent(run.id)}`} body={{ published: !run.published }} onChange={onChange}>
      {run.published ? "Make private" : "Publish"}
    </Change>
  );
}

// The explorer, as the playground has it: the operator publishes, and no one labels.
export function Audits({ path }: { path: string }): VNode {
  const host = useVisit().player?.operator
    ? {
        lead: "Every run in this store. Each is private until you publish it, with its replies and settings.",
        publishing,
      }
    : { lead: "Full audits that the operator has published." };
  return <ExplorerPage path={path} host={host} />;
}
