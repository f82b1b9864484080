import type { VNode } from "preact";
import { decoded } from "../navigation";
import { Audit } from "./audit";
import { AuditList } from "./audit_list";
import { Comparison } from "./comparison";
import type { Host } from "./types";

// The same for the tabs of one audit, so that its heading stays while they change.
export function pageKey(path: string): string {
  const [, section, id, tab] = path.split("/");
  return section === "audits" && tab !== "since" ? `/audits/${id ?? ""}` : path;
}

// Every address under /audits.
export function ExplorerPage({ path, host }: { path: string; host: Host }): VNode {
  const [id, tab, inner] = path.split("/").slice(2).map(decoded);
  if (!id) return <AuditList host={host} />;
  if (tab === "since" && inner) return <Comparison id={id} baseline={inner} />;
  return <Audit id={id} tab={tab ?? ""} place={inner} host={host} />;
}
