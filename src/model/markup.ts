/** Each captures something only in its closing form. Harmony's thinking lasts until the final channel opens. */
const THINKING_TAGS = [
  /<(\/)?(?:\w+:)?(?:think|thinking|thought|reasoning|思考)>/,
  /◁(\/)?think▷/,
  /\[(\/)?THINK\]/,
  /<\|(?:begin|start|(end))_(?:of_)?(?:thought|thinking)\|>/,
  /<\|channel\|>(?:analysis|commentary|(final)(?: ?<\|constrain\|>\w+)?(?:<\|message\|>)?)/,
  /<\|channel>thought|(<channel\|>)/,
];
const THINKING_TAG = new RegExp(THINKING_TAGS.map(({ source }) => source).join("|"), "gi");

/** Either tag of a pair can be missing: a template may supply the first, and the token limit cut off the second. */
export function withoutThinking(text: string): string {
  let kept = "";
  let from: number | null = 0;
  for (const tag of text.matchAll(THINKING_TAG)) {
    if (tag.slice(1).some(Boolean)) {
      if (from !== null) kept = "";
      from = tag.index + tag[0].length;
    } else if (from !== null) {
      kept += text.slice(from, tag.index);
      from = null;
    }
  }
  return from === null ? kept : kept + text.slice(from);
}

/** Each runs from where a model family opens a call of its own tools to where it closes, or else to the end. */
const TOOL_CALLS = [
  /<((?:[|｜]+DSML[|｜]+|\w+:)?(?:tool_calls?|tool_use|tool_code|function_calls?|function(?==)|invoke))\b[^<>]*>.*?(?:<\/\1>|$)/gis,
  /<[|｜](tool[_▁]calls?(?:_section)?)[_▁]begin[|｜]>.*?(?:<[|｜]\1[_▁]end[|｜]>|$)/gs,
  /<\|FunctionCallBegin\|>.*?(?:<\|FunctionCallEnd\|>|$)/gs,
  /\[TOOL_CALLS?\].*?(?:\[\/TOOL_CALLS?\]|$)/gs,
  /<\/(?:\w+:)?(?:tool_calls?|function_calls?|invoke)>/gi,
];

export function withoutToolCalls(text: string): string {
  return TOOL_CALLS.reduce((left, call) => left.replace(call, ""), text);
}
