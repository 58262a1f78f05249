export const JSON_MODES = ["object", "schema", "none"] as const;
export const OUTPUT_CAP_FIELDS = ["max_tokens", "max_completion_tokens"] as const;

type BodyFields = Record<string, unknown>;

/** What is known of a provider. The operator's own keys override each part. */
export interface Preset {
  /** Absent for a relay, which has no address of its own. */
  baseUrl?: string;
  /** Matches the `host:port` of a base URL that can only be this provider's. */
  hosts?: RegExp;
  keyless?: true;
  lacksEmbeddings?: true;
  json?: (typeof JSON_MODES)[number];
  outputCapField?: (typeof OUTPUT_CAP_FIELDS)[number];
  maxInputTokens?: number;
  maxOutputTokens?: number;
  /**
   * Thinking is slow and billed, and small talk does not need it. The first pattern to match the model's name gives
   * the fields that turn it off, or as low as it goes. Models that reject the switch get none. This is only a
   * first guess: `forms.ts` has what is tried when it is refused.
   */
  thinkingOff?: readonly (readonly [model: RegExp, fields: BodyFields])[];
}

const ANY_MODEL = /^/;
const ALWAYS_THINKS = [/thinking|qwq|qvq|\br1\b|k2[.-]7|kimi-k[3-9]/i, {}] as const;
/** From 5.3 on it cannot stop, and defaults to its highest effort. */
const NEWER_GLM = /glm-(5\.[3-9]|[6-9])/i;
const GLM_LOW = [NEWER_GLM, { reasoning_effort: "low" }] as const;
const THINKING_DISABLED = [ANY_MODEL, { thinking: { type: "disabled" } }] as const;
const ENABLE_THINKING_FALSE = [ANY_MODEL, { enable_thinking: false }] as const;

const presets = {
  deepseek: {
    baseUrl: "https://api.deepseek.com",
    hosts: /^api\.deepseek\.com$/,
    lacksEmbeddings: true,
    thinkingOff: [THINKING_DISABLED],
  },
  qwen: {
    baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1",
    hosts: /^dashscope\.aliyuncs\.com$/,
    thinkingOff: [ALWAYS_THINKS, GLM_LOW, ENABLE_THINKING_FALSE],
  },
  "qwen-intl": {
    baseUrl: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    hosts: /^dashscope-intl\.aliyuncs\.com$/,
    thinkingOff: [ALWAYS_THINKS, GLM_LOW, ENABLE_THINKING_FALSE],
  },
  siliconflow: {
    baseUrl: "https://api.siliconflow.cn/v1",
    hosts: /^api\.siliconflow\.(cn|com)$/,
    thinkingOff: [ALWAYS_THINKS, GLM_LOW, [/instruct|hunyuan-mt/i, {}], ENABLE_THINKING_FALSE],
  },
  glm: {
    baseUrl: "https://open.bigmodel.cn/api/paas/v4",
    hosts: /^open\.bigmodel\.cn$/,
    thinkingOff: [ALWAYS_THINKS, GLM_LOW, THINKING_DISABLED],
  },
  kimi: {
    baseUrl: "https://api.moonshot.cn/v1",
    hosts: /^api\.moonshot\.(cn|ai)$/,
    lacksEmbeddings: true,
    outputCapField: "max_completion_tokens",
    thinkingOff: [ALWAYS_THINKS, [/^(moonshot-|k[3-9])/i, {}], THINKING_DISABLED],
  },
  ark: {
    baseUrl: "https://ark.cn-beijing.volces.com/api/v3",
    hosts: /^ark\.[\w-]+\.volces\.com$/,
    thinkingOff: [ALWAYS_THINKS, GLM_LOW, THINKING_DISABLED],
  },
  openai: {
    baseUrl: "https://api.openai.com/v1",
    hosts: /^api\.openai\.com$/,
    outputCapField: "max_completion_tokens",
    thinkingOff: [
      [/-(chat|pro|codex|search)\b/, {}],
      [/^gpt-5\.\d/, { reasoning_effort: "none" }],
      [/^gpt-5\b/, { reasoning_effort: "minimal" }],
      [/^(o\d|gpt-[6-9])/, { reasoning_effort: "low" }],
    ],
  },
  gemini: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    hosts: /^generativelanguage\.googleapis\.com$/,
    thinkingOff: [
      [/gemini-2\.5-flash/, { reasoning_effort: "none" }],
      [/gemini-(2\.5|[3-9]|pro|flash)/, { reasoning_effort: "low" }],
    ],
  },
  anthropic: {
    baseUrl: "https://api.anthropic.com/v1",
    hosts: /^api\.anthropic\.com$/,
    lacksEmbeddings: true,
    json: "none",
  },
  openrouter: {
    baseUrl: "https://openrouter.ai/api/v1",
    hosts: /^openrouter\.ai$/,
    thinkingOff: [
      ALWAYS_THINKS,
      [NEWER_GLM, { reasoning: { effort: "low" } }],
      [/gemini.*-pro|gemini-[3-9]|openai\/(o\d|gpt-[5-9]|gpt-oss)|minimax-m[2-9]/, { reasoning: { effort: "low" } }],
      [ANY_MODEL, { reasoning: { enabled: false } }],
    ],
  },
  "one-api": {},
  "new-api": {},
  ollama: {
    baseUrl: "http://127.0.0.1:11434/v1",
    hosts: /:11434$/,
    keyless: true,
    // Its context is 4k on most machines, and it cuts a longer prompt without a word.
    maxInputTokens: 3500,
    maxOutputTokens: 500,
    thinkingOff: [[ANY_MODEL, { reasoning_effort: "none" }]],
  },
  lmstudio: {
    baseUrl: "http://127.0.0.1:1234/v1",
    hosts: /^(127\.0\.0\.1|localhost):1234$/,
    keyless: true,
    json: "schema",
  },
  llamacpp: {
    // No `hosts`: anything at all may be listening on 8080.
    baseUrl: "http://127.0.0.1:8080/v1",
    keyless: true,
    thinkingOff: [[ANY_MODEL, { chat_template_kwargs: { enable_thinking: false } }]],
  },
} satisfies Record<string, Preset>;

export type Provider = keyof typeof presets;
export const PRESETS: Readonly<Record<Provider, Preset>> = presets;
export const PROVIDERS = Object.keys(presets) as Provider[];

export function providerAt(baseUrl: string): Provider | undefined {
  const { host } = new URL(baseUrl);
  return PROVIDERS.find((provider) => PRESETS[provider].hosts?.test(host));
}

export function thinkingOffFields(preset: Preset, model: string): BodyFields {
  return preset.thinkingOff?.find(([pattern]) => pattern.test(model))?.[1] ?? {};
}
