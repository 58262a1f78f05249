import type { Catalogue } from "./translate.js";

/** A model call's failures, the pauses that follow them, and the caps on spending. */
export const MODEL: Catalogue = {
  "The endpoint could not be reached": "连不上模型接口",
  "Check model.baseUrl, the network and any proxy": "请检查 model.baseUrl、网络和代理",
  "The proxy's address is not valid": "代理地址无效",
  "Correct model.proxy, HTTP_PROXY or HTTPS_PROXY": "请改正 model.proxy、HTTP_PROXY 或 HTTPS_PROXY",
  "The call was cancelled before it went out": "调用在发出前被取消了",
  "Nothing was sent or billed": "没有发出任何内容，也没有计费",
  "The provider is limiting calls or is overloaded": "服务商正在限流，或负载过高",
  "If this lasts, lower model.concurrency": "如果一直这样，请调低 model.concurrency",
  "The provider refused the key": "服务商不接受这个密钥",
  "Check model.apiKey, and that it may use this model from your region":
    "请检查 API key（model.apiKey），并确认它能在你所在的地区使用这个模型",
  "The account's balance is used up": "账户余额已用完",
  "Top up the account with the provider": "请到服务商那里充值",
  "The model's free quota is used up": "这个模型的免费额度已用完",
  "Allow paid use in the provider's console, or choose another model":
    "请到服务商的控制台开启付费调用（关闭“免费额度用完即停”），或换一个模型",
  "The plan's quota for this period is used up": "套餐本期的额度已用完",
  "Wait for its reset, or raise the plan": "请等额度重置，或升级套餐",
  "The provider refused the request": "服务商拒绝了请求",
  "Press Test on the Set-up page, or run doctor, to look for a form of request that this model takes":
    "请在“设置”里点“测试”，或运行 doctor，试出这个模型接受的请求方式",
  "Changing the thinking switch and JSON mode did not help": "改动思考开关和 JSON 模式也没有用",
  "Check model.name, and the outputCapField, maxOutputTokens, temperature and extraBody that are set":
    "请检查 model.name，以及所设的 outputCapField、maxOutputTokens、temperature 和 extraBody",
  "{provider} offers no embeddings; give this its own provider and apiKey, or remove it":
    "{provider} 不提供向量模型；请给这一项单独填写 provider 和 apiKey，或删掉它",
  "There is no such address or model": "这个地址或模型不存在",
  "Check model.name": "请检查 model.name",
  "Check model.baseUrl: it is the API's address, which usually ends in /v1":
    "请检查 model.baseUrl：应填 API 地址，通常以 /v1 结尾",
  "The endpoint answered with a redirect, which is never followed": "接口要求跳转到别的地址，桥接程序不会跟着跳转",
  "The prompt is too long for the model": "提示词超出了模型的长度上限",
  "Lower model.maxInputTokens": "请调低 model.maxInputTokens",
  "The endpoint did not come from route()": "这个接口不是 route() 给出的",
  "This is a bug; please report it": "这是程序的缺陷，请反馈这个问题",
  "The provider's content rules refused the prompt or its answer": "提示词或回答没有通过服务商的内容审核",
  "If this keeps happening, review the character, or add the speaker to blocked":
    "如果经常这样，请检查人设，或把发言的人加入 blocked",
  "No whole answer came in time": "超时了，没有收到完整的回答",
  "Raise model.timeoutSeconds, or choose a faster model": "请调高 model.timeoutSeconds，或换一个更快的模型",
  "The call was cancelled after it went out": "调用在发出后被取消了",
  "Nothing to do, but it may have been billed": "不用处理，但这次可能已经计费",
  "The connection broke after the request went out": "请求发出后连接断了",
  "Retry the turn": "请重试",
  "If this keeps happening, add model.fallbacks or choose another provider":
    "如果经常这样，请添加 model.fallbacks，或换一家服务商",
  "The response is too large to be an answer": "返回的内容太大，不像是模型的回答",
  "The endpoint answered with a web page": "接口返回的是一个网页",
  "The response holds no readable completion": "返回的内容里没有能读懂的回答",
  "The provider failed while answering": "服务商在回答时出错了",
  "The answer was cut off at the token limit": "回答达到 token 上限，被截断了",
  "Raise model.maxOutputTokens, or turn the model's thinking off in model.extraBody":
    "请调高 model.maxOutputTokens，或在 model.extraBody 里关掉模型的思考",
  "The answer is blank": "回答是空的",
  "If this keeps happening, try model.json: none": "如果经常这样，试试 model.json: none",
  "The answer ended in an unexpected way": "回答没有正常结束",
  "Check model.extraBody, or choose another model": "请检查 model.extraBody，或换一个模型",
  "The model gave several answers at once": "模型一次给了好几个回答",
  "The model's answer is not in the format asked for": "模型的回答不符合要求的格式",
  "If this keeps happening, set model.paidRetries, add model.fallbacks or choose a stronger model":
    "如果经常这样，请设置 model.paidRetries、添加 model.fallbacks，或换一个更强的模型",

  "The model {name*} is paused": "模型 {name*} 已暂停使用",
  "No model is set, so messages are stored but not answered": "还没有设置模型，消息会保存，但不会回复",
  "Choose one on the console's Set-up page, or fill in model.apiKey in config.yaml":
    "请到“设置”里选一个，或在 config.yaml 里填写 model.apiKey",

  "Today's budget is used up ({key}: {cap}), so messages wait": "今天的预算已用完（{key}: {cap}），消息暂不处理",
  "Today's budget is low, so only messages addressed to the persona get a turn":
    "今天的预算不多了，只处理直接对它说的消息",
  "Raise budget.{key}, or wait for midnight": "请调高 budget.{key}，或等到零点",
  "{conversation} has used its share of today's budget, so its messages wait":
    "{conversation} 今天的预算份额已用完，那里的消息暂不处理",
  "Raise budget.conversationShare or budget.{key}, or wait for midnight":
    "请调高 budget.conversationShare 或 budget.{key}，或等到零点",
  "{speaker} has caused {cap} turns within an hour, so their messages wait":
    "{speaker} 一小时内已触发 {cap} 个回合，此人的消息暂不处理",
  "Raise budget.turnsPerPersonPerHour, or add them to blocked":
    "请调高 budget.turnsPerPersonPerHour，或把此人加入 blocked",
  "{speaker} has used half of {conversation}'s share of today's budget, so their messages wait":
    "{speaker} 已用掉 {conversation} 今天预算份额的一半，此人的消息暂不处理",
  "Raise budget.conversationShare, or add them to blocked": "请调高 budget.conversationShare，或把此人加入 blocked",
  "Several turns have failed within an hour": "一小时内有多个回合失败",
  "{speaker} kept answering in {conversation} as a bot would, so its last messages go unanswered":
    "{speaker} 在 {conversation} 里像机器人一样不停接话，所以没有回复其最后几条消息",
  "If it is a bot, add it to blocked": "如果对方是机器人，请把它加入 blocked",
};
