import { type Text, t } from "../../../src/base/index.js";
import type { RequestState } from "../../../src/features/requests/index.js";
import type { Document, MemoryRecord } from "../../../src/memory/index.js";
import type { Quality } from "../../../src/model/index.js";
import type { BubbleState } from "../../../src/ports/index.js";
import type { Status } from "../../../src/reports/index.js";

type Name =
  | BubbleState
  | RequestState
  | Status["connectors"][number]["state"]
  | Exclude<MemoryRecord["state"], "active">
  | Document
  | Quality;

const CHINESE: Record<Name, string> = {
  pending: "待发送",
  submitted: "发送中",
  delivered: "已送达",
  unknown: "不确定",
  failed: "失败",
  cancelled: "已取消",
  waiting: "等待答复",
  confirmed: "已通过",
  declined: "已拒绝",
  online: "在线",
  connecting: "连接中",
  offline: "离线",
  stopped: "未运行",
  superseded: "已被取代",
  retired: "已停用",
  memory: "记忆",
  impression: "印象",
  code: "梗",
  phrase: "说法",
  commitment: "约定",
  self: "关于自己",
  deep: "深刻的事",
  observation: "便签",
  alias: "称呼",
  episode: "经过",
  clean: "完好",
  repaired: "经过修复",
  unusable: "无法使用",
};

/** A state or a kind, whose English is the name that the store and JSON have for it. */
export function wordFor(name: Name): Text {
  return t(CHINESE[name], name);
}

export function counted(count: number, name: Name): Text {
  return t(`${CHINESE[name]} ${count}`, `${count} ${name}`);
}

export const NOTHING_CALLED = t("没有调用模型。加上 --yes 即可继续。", "Nothing was called. Add --yes to go ahead.");
