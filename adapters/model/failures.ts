import { defineTexts, sentences, type Text, t } from "../../src/base/index.js";
import type { Failure, FailureKind } from "../../src/ports/index.js";

const TRY_AGAIN = t(
  "请重试。如果经常这样，请添加 model.fallbacks，或换一家服务商。",
  "Retry the turn. If this keeps happening, add model.fallbacks or choose another provider.",
);
const CHECK_ADDRESS = t(
  "请检查 model.baseUrl：应填 API 地址，通常以 /v1 结尾。",
  "Check model.baseUrl: it is the API's address, which usually ends in /v1.",
);

/** Everything that this adapter can tell the operator. A provider's own text can name accounts, keys or what was said. */
const REASONS = {
  unreachable: [
    "busy",
    t("连不上模型接口", "The endpoint could not be reached"),
    t("请检查 model.baseUrl、网络和代理。", "Check model.baseUrl, the network and any proxy."),
  ],
  badProxy: [
    "busy",
    t("代理地址无效", "The proxy's address is not valid"),
    t("请改正 model.proxy、HTTP_PROXY 或 HTTPS_PROXY。", "Correct model.proxy, HTTP_PROXY or HTTPS_PROXY."),
  ],
  withdrawn: [
    "busy",
    t("调用在发出前被取消了", "The call was cancelled before it went out"),
    t("没有发出任何内容，也没有计费。", "Nothing was sent or billed."),
  ],
  overloaded: [
    "busy",
    t("服务商正在限流，或负载过高", "The provider is limiting calls or is overloaded"),
    t("如果一直这样，请调低 model.concurrency。", "If this lasts, lower model.concurrency."),
  ],

  badKey: [
    "locked_out",
    t("服务商不接受这个密钥", "The provider refused the key"),
    t(
      "请检查 API key（model.apiKey），并确认它能在你所在的地区使用这个模型。",
      "Check model.apiKey, and that it may use this model from your region.",
    ),
  ],
  noMoney: [
    "locked_out",
    t("账户余额已用完", "The account's balance is used up"),
    t("请到服务商那里充值。", "Top up the account with the provider."),
  ],
  freeQuota: [
    "locked_out",
    t("这个模型的免费额度已用完", "The model's free quota is used up"),
    t(
      "请到服务商的控制台开启付费调用（关闭“免费额度用完即停”），或换一个模型。",
      "Allow paid use in the provider's console, or choose another model.",
    ),
  ],
  periodQuota: [
    "locked_out",
    t("套餐本期的额度已用完", "The plan's quota for this period is used up"),
    t("请等额度重置，或升级套餐。", "Wait for its reset, or raise the plan."),
  ],

  badRequest: [
    "bad_request",
    t("服务商拒绝了请求", "The provider refused the request"),
    t(
      "请在“设置”里点“测试”，或运行 doctor，试出这个模型接受的请求方式。",
      "Press Test on the Set-up page, or run doctor, to look for a form of request that this model takes.",
    ),
  ],
  notFound: [
    "bad_request",
    t("这个地址或模型不存在", "There is no such address or model"),
    sentences(t("请检查 model.name。", "Check model.name."), CHECK_ADDRESS),
  ],
  redirected: [
    "bad_request",
    t("接口要求跳转到别的地址，桥接程序不会跟着跳转", "The endpoint answered with a redirect, which is never followed"),
    CHECK_ADDRESS,
  ],
  promptTooLong: [
    "bad_request",
    t("提示词超出了模型的长度上限", "The prompt is too long for the model"),
    t("请调低 model.maxInputTokens。", "Lower model.maxInputTokens."),
  ],
  unknownEndpoint: [
    "bad_request",
    t("这个接口不是 route() 给出的", "The endpoint did not come from route()"),
    t("这是程序的缺陷，请反馈这个问题。", "This is a bug; please report it."),
  ],

  moderated: [
    "moderation",
    t("提示词或回答没有通过服务商的内容审核", "The provider's content rules refused the prompt or its answer"),
    t(
      '如果经常这样，请检查人设，或用 /屏蔽 或 "control block" 屏蔽发言的人。',
      'If this keeps happening, review the character, or block the speaker with /block or "control block".',
    ),
  ],

  timedOut: [
    "broken",
    t("超时了，没有收到完整的回答", "No whole answer came in time"),
    t("请调高 model.timeoutSeconds，或换一个更快的模型。", "Raise model.timeoutSeconds, or choose a faster model."),
  ],
  abandoned: [
    "broken",
    t("调用在发出后被取消了", "The call was cancelled after it went out"),
    t("不用处理，但这次可能已经计费。", "Nothing to do, but it may have been billed."),
  ],
  disconnected: ["broken", t("请求发出后连接断了", "The connection broke after the request went out"), TRY_AGAIN],
  tooLarge: [
    "broken",
    t("返回的内容太大，不像是模型的回答", "The response is too large to be an answer"),
    CHECK_ADDRESS,
  ],
  webPage: ["broken", t("接口返回的是一个网页", "The endpoint answered with a web page"), CHECK_ADDRESS],
  malformed: ["broken", t("返回的内容里没有能读懂的回答", "The response holds no readable completion"), TRY_AGAIN],
  brokeOff: ["broken", t("服务商在回答时出错了", "The provider failed while answering"), TRY_AGAIN],
  cutOff: [
    "broken",
    t("回答达到 token 上限，被截断了", "The answer was cut off at the token limit"),
    t(
      "请调高 model.maxOutputTokens，或在 model.extraBody 里关掉模型的思考。",
      "Raise model.maxOutputTokens, or turn the model's thinking off in model.extraBody.",
    ),
  ],
  blank: [
    "broken",
    t("回答是空的", "The answer is blank"),
    t(
      "请重试。如果经常这样，试试 model.json: none。",
      "Retry the turn. If this keeps happening, try model.json: none.",
    ),
  ],
  oddFinish: [
    "broken",
    t("回答没有正常结束", "The answer ended in an unexpected way"),
    t("请检查 model.extraBody，或换一个模型。", "Check model.extraBody, or choose another model."),
  ],
} as const satisfies Record<string, readonly [FailureKind, problem: Text, fix: Text]>;

export type Reason = keyof typeof REASONS;

/** A code is the provider's text too. Only plain words or a short number pass, as keys and ids are neither. */
const HARMLESS_CODE = /^(?:[A-Za-z_.]{1,64}|\d{1,5})$/;

function detailed({ zh, en }: Text, details: string[]): Text {
  if (details.length === 0) return t(`${zh}。`, `${en}.`);
  return t(`${zh}（${details.join("，")}）。`, `${en} (${details.join(", ")}).`);
}

export function toFailure(reason: Reason, status: number | null = null, code = ""): Failure {
  const [kind, problem, fix] = REASONS[reason];
  const texts = defineTexts(`endpoint.${reason}`, {
    problem: (...details: string[]) => detailed(problem, details),
    fix,
  });
  const details = [status ? `HTTP ${status}` : "", HARMLESS_CODE.test(code) ? code : ""].filter(Boolean);
  return { kind, problem: texts.problem(...details), fix: texts.fix };
}

/** Refused unbilled, for no reason that is known: the same call may pass in another form. */
export function mayBeTheForm({ fix }: Failure): boolean {
  return fix.code === toFailure("badRequest").fix.code;
}
