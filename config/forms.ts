import { z } from "zod";
import type { Key } from "./draft.js";
import type { Edit } from "./edit.js";
import { type EndpointConfig, switchesSchema, THINKING_SWITCHES, withoutNulls } from "./model.js";

/** Another way to put the same request, as a change to an endpoint's keys. */
export const formSchema = z.strictObject({ json: z.literal("none").optional(), extraBody: switchesSchema.optional() });
export type Form = z.output<typeof formSchema>;

function thinkingForms({ extraBody }: EndpointConfig): Form[] {
  const sent = THINKING_SWITCHES.filter((field) => field in extraBody);
  // A relay has no preset, and some Qwen models behind it refuse a plain call unless told not to think.
  if (sent.length === 0) return [{ extraBody: { enable_thinking: false } }];
  const none = Object.fromEntries(sent.map((field) => [field, null]));
  // A model that cannot stop thinking may default to its highest effort, so the lowest comes before saying nothing.
  const low: Form[] = extraBody.reasoning_effort === "low" ? [] : [{ extraBody: { ...none, reasoning_effort: "low" } }];
  return [...low, { extraBody: none }];
}

/** What to try after a refusal, those that give up least first. At most five. */
export function otherForms(endpoint: EndpointConfig): Form[] {
  const thinking = thinkingForms(endpoint);
  if (endpoint.json === "none") return thinking;
  return [...thinking, ...[{}, ...thinking].map((form): Form => ({ json: "none", ...form }))];
}

export function inForm(endpoint: EndpointConfig, { json, extraBody }: Form): EndpointConfig {
  return { ...endpoint, json: json ?? endpoint.json, extraBody: withoutNulls({ ...endpoint.extraBody, ...extraBody }) };
}

/** `at` is the endpoint's path under `model`. */
export function formEdits(at: readonly Key[], { json, extraBody = {} }: Form): Edit[] {
  const edits = Object.entries(extraBody).map(([field, value]): Edit => [["model", ...at, "extraBody", field], value]);
  return json ? [[["model", ...at, "json"], json], ...edits] : edits;
}

/** As it would be written in config.yaml. */
export function showForm(form: Form): string {
  return formEdits([], form)
    .map(([path, value]) => `${path.slice(1).join(".")}: ${value}`)
    .join(", ");
}
