import type { Catalogue } from "./translate.js";

/** What can be wrong with a value that Set-up saves. Each follows the name of its key. */
export const VALUES: Catalogue = {
  "Nothing was saved": "没有保存",
  "is missing; add it, with a value": "还没有填",
  "is missing; {why}": "还没有填，{why}",
  "write the endpoint's address, or a provider that has one, such as deepseek": "请填写接口地址，或选一家服务商",
  "write the model's name as the provider lists it": "请照服务商的模型列表填写模型名称",
  "write this endpoint's own key, as the main one stays with its address":
    "请填写它自己的密钥，主模型的密钥不会发给别的地址",
  "is missing, and budget.costPerDay needs it; write {why}": "设了每天最多花费，就要先填写它的价格：{why}",
  "{ input: …, output: … }, per million tokens": "每百万 token 的输入价和输出价",
  "is empty": "不能为空",
  "is empty; write a value": "不能为空",
  "is too long; shorten it to {count} characters": "太长了，最多 {count} 个字",
  "write a number of at most {most}": "请填写不超过 {most} 的数",
  "write a number above {least}": "请填写大于 {least} 的数",
  "write a number of at least {least}": "请填写不小于 {least} 的数",
  "write a whole address, such as {example}": "请填写完整的地址，例如 {example}",
  "holds a user name or password; put the key in apiKey instead": "地址里不能带用户名或密码，密钥请填在 API key 一栏",
  "holds a curly quote or another character outside ASCII; paste it again in plain quotes":
    "里面混进了中文或全角字符，请重新复制粘贴",
  'write a QQ number, or a speaker such as "qq:20001"': '请填写 QQ 号，或 "qq:20001" 这样的账号',
  "write a time zone name, such as Asia/Shanghai": "请填写时区名称，例如 Asia/Shanghai",
};
