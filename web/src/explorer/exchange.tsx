import type { ComponentChildren, VNode } from "preact";
import { spoken } from "../wording";
import { MarkedText, Veil } from "./text";
import type { Reply } from "./types";
import { spaced } from "./wording";

export function Part({
  name,
  class: kind,
  children,
}: {
  name: string;
  class?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <div class={`part ${kind ?? ""}`}>
      <p class="name">{name}</p>
      {children}
    </div>
  );
}

export function Prompt({ reply, search }: { reply: Reply; search?: string }): VNode {
  return (
    <Part name="Prompt" class="asked">
      <Veil isOn={reply.veil.prompt} what="prompt">
        {reply.system && (
          <div class="quiet">
            <MarkedText text={`System: ${reply.system}`} />
          </div>
        )}
        <MarkedText text={reply.prompt} marks={reply.prompt_marks} search={search} />
      </Veil>
    </Part>
  );
}

// A long answer is the reply itself, near enough, and may be veiled.
const isShortAnswer = (reply: Reply): boolean => reply.answer.length <= 80;

function Verdicts({ reply }: { reply: Reply }): VNode {
  const facts: [string, string][] = [
    ...Object.entries(reply.answer_key),
    ...reply.verdicts.map(({ question, label }): [string, string] => [question, label || "unjudged"]),
    ...Object.entries(reply.labels).map(([question, label]): [string, string] => [`${question}, as labelled`, label]),
  ];
  return (
    <div class="verdicts">
      {reply.outcome !== "answered" && <span class="badge wary">{spoken(reply.outcome)}</span>}
      {reply.answer && isShortAnswer(reply) && <span class="badge won">Read as {spaced(reply.answer)}</span>}
      {facts.map(([name, value]) => (
        <span key={name} class="small quiet">
          {spaced(name.replace(".", " "))}: <b>{spaced(value)}</b>
        </span>
      ))}
    </div>
  );
}

export function Answer({ reply, search }: { reply: Reply; search?: string }): VNode {
  const isEmpty = !reply.response.trim() && reply.tool_calls.length === 0;
  return (
    <Part name={reply.outcome === "failed" && !isEmpty ? "Error" : "Reply"} class="answered">
      <Veil isOn={reply.veil.response} what="reply">
        {reply.reasoning && (
          <details class="reasoning">
            <summary>Reasoning</summary>
            <MarkedText text={reply.reasoning} />
          </details>
        )}
        {reply.tool_calls.length > 0 && (
          <div class="calls">
            <MarkedText
              text={reply.tool_calls.map((call) => `${call.name} ${call.arguments}`).join("\n")}
              search={search}
            />
          </div>
        )}
        {isEmpty ? (
          <p class="quiet">No text</p>
        ) : (
          <MarkedText text={reply.response} marks={reply.response_marks} search={search} />
        )}
      </Veil>
      <Verdicts reply={reply} />
    </Part>
  );
}
