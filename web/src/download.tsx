import type { VNode } from "preact";
import { useAction } from "./loading";
import { Problem } from "./widgets";

// Saves what a route gives. Where a link would leave the page for the route's refusal, this shows it in place.
export function Download(props: { path: string; file: string; children: string }): VNode {
  const action = useAction();
  const save = async (): Promise<void> => {
    const response = await fetch(`/api${props.path}`);
    if (!response.ok) throw new Error((await response.json()).error);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = props.file;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  return (
    <>
      <button type="button" aria-busy={action.isBusy} onClick={() => action.run(save)}>
        {props.children}
      </button>
      <Problem message={action.error} />
    </>
  );
}
