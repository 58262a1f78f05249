import { type Fields, fieldsOf, firstOf, isSet } from "./fields.js";

/** Each field of the specs, as Pygmalion, Text Generation WebUI, Agnai and Character.AI's exporters name it. */
const OTHER_NAMES = {
  name: ["char_name"],
  nickname: [],
  character_version: ["characterVersion"],
  description: ["char_persona", "context"],
  personality: [],
  scenario: ["world_scenario"],
  system_prompt: ["systemPrompt"],
  post_history_instructions: ["postHistoryInstructions"],
  first_mes: ["char_greeting", "greeting"],
  mes_example: ["example_dialogue", "sampleChat"],
  character_book: ["characterBook"],
};

/** These describe the file or its place in an app, and ask nothing of the character. */
const ABOUT_THE_FILE =
  /^(spec|creat|modif|updated|tags$|source$|avatar$|chat$|fav|talkativeness$|metadata$|kind$|_?id$|userId$)/;

/** Agnai keeps the description as lists of traits, or as the one trait `text`. */
function traitsOf(attributes: Fields): string {
  return Object.entries(attributes)
    .map(([trait, values]) => (trait === "text" ? "" : `${trait}: `) + [values].flat().join(", "))
    .join("\n");
}

/** A card of any app under the specs' names, with the names of all that is filled in and will not be read. */
export function toSpecFields(outer: Fields): { fields: Fields; unread: string[] } {
  // V2 and V3 may repeat their fields beside `data`, for readers of V1.
  const { data, character, ...flat } = outer;
  const all = { ...flat, ...fieldsOf(data ?? character) };
  const { extensions, persona, insert, alternate_greetings, alternateGreetings, group_only_greetings, ...rest } = all;
  const { depth_prompt, world, ...foreign } = fieldsOf(extensions);
  const traits = traitsOf(fieldsOf(fieldsOf(persona).attributes));

  const fields: Fields = { character_note: fieldsOf(depth_prompt ?? insert).prompt, world };
  for (const [name, others] of Object.entries(OTHER_NAMES)) {
    const spellings = [name, ...others].filter((each) => each in rest);
    if (spellings.length > 0) fields[name] = firstOf(...spellings.map((each) => rest[each]));
    for (const each of spellings) if (rest[each] === fields[name]) delete rest[each];
  }
  // Beside traits, `description` is the author's note to readers.
  if (traits) fields.description = traits;
  else rest.persona = persona;
  fields.hasGreetings = [fields.first_mes, alternate_greetings, alternateGreetings, group_only_greetings].some(isSet);

  const asking = (some: Fields): string[] =>
    Object.keys(some).filter((name) => isSet(some[name]) && !ABOUT_THE_FILE.test(name));
  return { fields, unread: [...asking(rest), ...asking(foreign).map((name) => `extensions.${name}`)] };
}
