import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { prepareBridge, until } from "../support/bridge.js";
import { pdfFile } from "../support/documents.js";

it("a running bridge shows notes, a new document and an added record", async () => {
  const bindings = [
    { in: "qq:private:20001", notes: "他是老顾客" },
    { in: "qq", notes: "不许发广告", instructions: "爱养花" },
    { in: "qq:private:20002", notes: "他欠账" },
  ];
  const bridge = await prepareBridge({ characters: { bindings } });
  await bridge.start();
  mkdirSync(join(bridge.home, "knowledge", "all"), { recursive: true });
  writeFileSync(join(bridge.home, "knowledge", "all", "价格.pdf"), pdfFile(["玫瑰五元一枝"]));
  await until(() => bridge.output.includes("Read a document"));
  expect((await bridge.run("memory add 周一休息")).stderr).toContain("Name one of");
  expect((await bridge.run("memory add 周一休息 --all --pin")).stdout).toContain("r1 is pinned");
  bridge.qq.private(20001, "玫瑰多少钱");
  await until(() => bridge.model.calls.length > 0);
  const { prompt } = bridge.model.calls[0];
  expect(prompt).toMatch(/爱养花.*不许发广告\n他是老顾客.*# 在哪里.*周一休息.*五元一枝/s);
  expect(prompt).not.toContain("欠账");
  expect((await bridge.run("memory search 玫瑰 --conversation qq:group:1")).stdout).toContain("knowledge/all/价格.pdf");
  expect((await bridge.run("memory pin r1 --undo")).stdout).toContain("r1 is not pinned");
  expect((await bridge.run("config explain qq:private:20001")).stdout).toContain("qq + binding: qq:private:20001");
});
