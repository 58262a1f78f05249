import { describe, expect, it } from "vitest";
import { decodeFrame } from "../../../adapters/onebot/decode.js";
import { judgeSend } from "../../../adapters/onebot/outcome.js";
import { storeText } from "../../../src/base/text.js";
import { ntEvent } from "../../simulators/napcat-dialects.js";

const judge = (dialect, body) => judgeSend(decodeFrame(Buffer.from(JSON.stringify(body)), 0), dialect).outcome;
const checker = (result, errMsg = "") => ntEvent("EventChecker Failed", { result, errMsg });

describe("judgeSend", () => {
  it.each([
    ["NapCat", 1400, "", "refused"],
    ["NapCat", 1200, "Get Uid Error", "refused"],
    ["NapCat", 1200, "消息体无法解析, 请检查", "refused"],
    ["NapCat", 1200, checker(110), "refused"],
    ["NapCat", 1200, checker(103), "refused"],
    ["NapCat", 1200, checker(-1, "rich media transfer failed"), "refused"],
    ["NapCat", 1200, checker(16, "发送失败，请先添加对方为好友"), "refused"],
    ["NapCat", 1200, checker(-1), "unknown"],
    ["NapCat", 1200, checker(1100), "unknown"],
    ["NapCat", 1200, checker(1006514, "无法获取用户信息"), "unknown"],
    ["NapCat", 1200, ntEvent("Timeout", { result: 0 }), "unknown"],
    ["NapCat", 1200, ntEvent("Timeout", { result: 110 }), "unknown"],
    ["NapCat", 1200, "发送超时", "unknown"],
    ["NapCat", 1200, "something new", "unknown"],
    ["LLOneBot", 1200, "当前处于被禁言状态", "not_sent"],
    ["LLOneBot", 1200, "发送消息失败 (code=299): 太快", "refused"],
    ["LLOneBot", 1200, "发送消息失败 (sequence=0)", "unknown"],
    ["LLOneBot", 1200, "waitForSelfEcho timeout", "unknown"],
    ["Lagrange", 1, "", "refused"],
    ["Lagrange", 404, "", "refused"],
    ["Lagrange", 200, "", "unknown"],
    ["Lagrange", 9000, "", "unknown"],
    ["go-cqhttp", 100, "GROUP_NOT_FOUND", "refused"],
    ["go-cqhttp", 100, "SEND_MSG_API_ERROR blocked by server", "unknown"],
    ["unknown", 1404, "", "refused"],
    ["unknown", 1200, "无法获取用户信息", "unknown"],
  ])("on %s, calls failure %i %j %s, without quoting it", (dialect, retcode, error, kind) => {
    const outcome = judge(dialect, { status: "failed", retcode, msg: error, message: "悄悄话" });
    expect(outcome.kind).toBe(kind);
    expect(storeText(outcome.reason)).not.toContain("悄悄话");
  });

  it.each([
    [{ status: "ok", retcode: 0, data: { message_id: -9 } }, "sent"],
    [{ status: "ok", retcode: 0, data: null }, "unknown"],
    [{ status: "async", retcode: 1, data: { message_id: 9 } }, "unknown"],
    [{ status: "failed", data: { message_id: 9 } }, "unknown"],
  ])("calls %j %s", (body, kind) => {
    expect(judge("Lagrange", body).kind).toBe(kind);
  });

  it.each([
    ["unwritten", "not_sent"],
    ["timeout", "unknown"],
    ["closed", "unknown"],
    ["unreadable", "unknown"],
  ])("calls a call that ends %s %s", (answer, kind) => {
    expect(judgeSend({ kind: answer }, "NapCat").outcome.kind).toBe(kind);
  });
});
