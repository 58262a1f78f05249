// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { defaultCharacter } from "../../config/character.js";
import { readDefinition } from "../../config/character-files.js";
import { editConfig } from "../../config/edit.js";
import { writeFirstConfig } from "../../config/example.js";
import { loadConfig, settingsOf } from "../../config/load.js";
import { homeWith, load, refusal } from "./home.js";

describe("the first config", () => {
  it("loads as written, and needs only a key to have a model", () => {
    const home = join(homeWith(), "not", "there");
    expect(writeFirstConfig(home)).toBe(true);
    const config = loadConfig(home, {});
    expect(config.persona).toMatchObject(defaultCharacter);
    expect(config.model.main).toBeUndefined();
    expect(config.connectors).toMatchObject([{ id: "qq", listen: { host: "127.0.0.1", port: 6199 } }]);

    const pasted = readFileSync(join(home, "config.yaml"), "utf8").replace('apiKey: ""', 'apiKey: "sk-new"');
    expect(load(pasted).model.main).toMatchObject({ name: "deepseek-flash", apiKey: "sk-new" });
  });

  it("has tokens of its own, and is never overwritten", () => {
    const homes = [homeWith(), homeWith()];
    const tokens = () =>
      homes.map((home) => loadConfig(home, {})).flatMap((config) => [config.console.token, config.connectors[0].token]);
    homes.forEach(writeFirstConfig);
    const first = tokens();
    expect(new Set(first).size).toBe(4);
    expect(homes.map(writeFirstConfig)).toEqual([false, false]);
    expect(tokens()).toEqual(first);
  });

  it.skipIf(process.platform === "win32")("is for its owner's eyes only", () => {
    const home = homeWith();
    writeFirstConfig(home);
    expect(statSync(join(home, "config.yaml")).mode & 0o777).toBe(0o600);
  });
});

describe("a file as people save it", () => {
  it.each(["", "# nothing yet\n", "persona:\nowners:\nmodel:\nbudget:\nconnectors:\nconsole:\nredisUrl:\n"])(
    "gives the defaults for %j",
    (text) => {
      expect(load(text)).toMatchObject({
        persona: defaultCharacter,
        owners: [],
        connectors: [],
        console: { listen: { host: "127.0.0.1", port: 6180 } },
        logLevel: "info",
        model: { concurrency: 16, paidRetries: 0 },
      });
    },
  );

  it("reads Notepad's BOM and CRLF, in both files", () => {
    const text = "\ufeffpersona:\r\n  instructions: |\r\n    爱喝茶\r\n    怕冷\r\nconsole:\r\n  token: ${A}-${B}\r\n";
    const config = load(text, {}, { ".env": "\ufeffA=one\r\nB=two\r\n" });
    expect([config.persona.instructions, config.console.token]).toEqual(["爱喝茶\n怕冷", "one-two"]);
  });

  it("takes QQ numbers with or without quotes, and skips a blank entry", () => {
    expect(load('owners:\n  - 41001\n  -\n  - "41002"\n  - qq:41003').owners).toEqual([
      "qq:41001",
      "qq:41002",
      "qq:41003",
    ]);
  });

  it.each(["007", "123456789012345678901234567890", "1e5", "0x1F", "1.50", "true"])("keeps the token %s", (token) => {
    expect(load(`console:\n  token: ${token}`).console.token).toBe(token);
  });

  it("lifts a cap for null, but not for a blank", () => {
    const { budget } = load("budget:\n  tokensPerDay:\n  turnsPerPersonPerHour: null");
    expect(budget).toMatchObject({ tokensPerDay: 5_000_000, turnsPerPersonPerHour: null });
  });

  it("reads quoted numbers, and off as false", () => {
    expect(load('pacing: off\nturn: { settleMs: "250" }')).toMatchObject({ pacing: false, turn: { settleMs: 250 } });
  });

  it("ends a comment at a lone CR", () => {
    expect(load("# mine\rpacing: false\r").pacing).toBe(false);
  });

  it("takes a choice in any case, and leaves other text alone", () => {
    const { main } = load("model: { provider: DeepSeek, name: Big-V2, apiKey: sk-Ab }").model;
    expect(main).toMatchObject({ provider: "deepseek", name: "Big-V2", apiKey: "sk-Ab" });
  });

  it("follows an alias", () => {
    const config = load("console: { token: &t 0042 }\nconnectors: [{ type: onebot, id: qq, listen: 7001, token: *t }]");
    expect(config.connectors[0].token).toBe("0042");
  });
});

describe("a file typed on a Chinese keyboard", () => {
  it.each([
    ["name: “茶茶”", { name: "茶茶" }],
    ["name: ‘茶茶’\u3000# 名字", { name: "茶茶" }],
    ["name: 小满 ＃1", { name: "小满 ＃1" }],
    ["{ name: 小满，ver：2 }", { name: "小满，ver：2" }],
    ["language: en ＃语言", { language: "en" }],
    ["aliases: 【阿茶】 ＃别名", { aliases: ["阿茶"] }],
    ["name: \u3000", { name: defaultCharacter.name }],
    ["aliases: [阿茶，小茶、 茶总，]", { aliases: ["阿茶", "小茶", "茶总"] }],
    ["aliases: 【“喂，茶”，“小茶”】", { aliases: ["喂，茶", "小茶"] }],
    ["aliases: ［］", { aliases: [] }],
    ["language: ｅｎ", { language: "en" }],
  ])("reads %s", (line, persona) => {
    expect(load(`persona:\n  ${line}`).persona).toMatchObject(persona);
  });

  it("reads ids, numbers, addresses and tokens", () => {
    const text = `owners: [４１００１，qq：41002]
blocked:
  - qq:1，qq:2
budget: { reserve: ０。５ }
console: { listen: 127.0.0.1：7000, token: “007” }`;
    expect(load(text)).toMatchObject({
      owners: ["qq:41001", "qq:41002"],
      blocked: ["qq:1", "qq:2"],
      budget: { reserve: 0.5 },
      console: { listen: { port: 7000 }, token: "007" },
    });
  });

  it("keeps punctuation that may be meant", () => {
    const config = load(`persona:
  name: 【茶】
  address: “甲”和“乙”
  instructions: “好，１２３”\u3000#口头禅
  aliases:
    - 喂，茶
    - "“茶”"
mcp: { say: { command: echo, args: [你好，世界] } }`);
    expect(config.persona).toMatchObject({
      name: "【茶】",
      address: "“甲”和“乙”",
      instructions: "“好，１２３”\u3000#口头禅",
      aliases: ["喂，茶", "“茶”"],
    });
    expect(config.mcp.say.args).toEqual(["你好，世界"]);
  });

  it.each([
    ["{ content: 告警，detail：见控制台 }", { content: "告警，detail：见控制台" }],
    ["{ card: { title: “告警”，url：无 } }", { card: { title: "“告警”，url：无" } }],
    ["\n      content: 告警 ＃1 {{text}}", { content: "告警 ＃1 {{text}}" }],
    ["{ content: “告警” }", { content: "“告警”" }],
  ])("passes on as typed what is for another program: %s", (yaml, typed) => {
    const config = load(`alerts:
  webhook:
    url: http://127.0.0.1:1/x
    body: ${yaml}
model:
  provider: ollama
  name: m
  extraBody: ${yaml}
mcp: { say: { command: echo, env: { A: “甲”, B: 甲，b：乙 } } }`);
    expect([config.alerts.webhook.body, config.model.main.extraBody]).toMatchObject([typed, typed]);
    expect(config.mcp.say.env).toEqual({ A: "“甲”", B: "甲，b：乙" });
  });

  it.each(["[1，2，3]", "【1，2，3】 # 主人"])("loses no owner of %s to an edit", (owners) => {
    const home = homeWith({ "config.yaml": `owners: ${owners}\npersona:\n  name: \u3000\n` });
    editConfig(home, () => [[["owners", 1]]], {});
    expect(loadConfig(home, {})).toMatchObject({ owners: ["qq:1", "qq:3"], persona: defaultCharacter });
  });

  it("reads a character's file alike", () => {
    const home = homeWith();
    mkdirSync(join(home, "characters"));
    const text = "schemaVersion: 1\nname: “阿灯”\nbackground:\n  lore:\n    - { text: “浪大”, keys: [海，浪] }";
    writeFileSync(join(home, "characters", "deng.yaml"), text);
    expect(readDefinition(home, "deng")).toMatchObject({
      name: "阿灯",
      background: { lore: [{ text: "“浪大”", keys: ["海", "浪"] }] },
    });
  });
});

describe("variables", () => {
  it("prefer the environment to .env, and change neither", () => {
    const env = Object.freeze({ FIRST: "env" });
    const config = load("console:\n  token: ${FIRST}/${SECOND}", env, { ".env": "FIRST=file\nSECOND=file" });
    expect(config.console.token).toBe("env/file");
    expect(process.env.SECOND).toBeUndefined();
  });

  it("are data, never YAML or another variable", () => {
    const token = 'a: "b" # ${OTHER} $&';
    expect(load("console:\n  token: ${T} # ${UNSET}", { T: token }).console.token).toBe(token);
  });

  it("fill numbers, switches and caps", () => {
    const text = "pacing: ${P}\nmodel:\n  concurrency: ${N}\nbudget:\n  tokensPerDay: ${CAP}";
    expect(load(text, { P: "false", N: "3", CAP: "null" })).toMatchObject({
      pacing: false,
      model: { concurrency: 3 },
      budget: { tokensPerDay: null },
    });
  });

  it("can be escaped", () => {
    expect(load("persona:\n  instructions: 写作 $${name}").persona.instructions).toBe("写作 ${name}");
  });

  it.each(["MISSING", "constructor"])("report the unset %s once, with its key and fix", (name) => {
    expect(refusal(`pacing: true\nredisUrl: \${${name}}`)).toMatch(
      new RegExp(`a problem:\n  line 2, redisUrl: ${name} is not set; add .* to .env`),
    );
  });
});

describe("a file that cannot be read", () => {
  it("says how to get one", () => {
    expect(() => loadConfig(homeWith(), {})).toThrow(/config\.yaml.*\n.*does not exist; run/);
  });

  it("names a folder in its place", () => {
    const home = homeWith();
    mkdirSync(join(home, "config.yaml"));
    expect(() => loadConfig(home, {})).toThrow("cannot be read (EISDIR)");
  });

  it("names the encoding", () => {
    const gbk = Buffer.from("persona: { name: \xb2\xe8 }", "latin1");
    expect(refusal(gbk)).toContain("is not UTF-8");
    expect(refusal("", {}, { ".env": Buffer.from("\ufeffA=1", "utf16le") })).toMatch(/\.env has.*\n.*is not UTF-8/);
  });

  it("names the size limit", () => {
    expect(refusal("#".repeat(256 * 1024 + 1))).toContain("over 256 KiB");
  });
});

it("gives the core its settings and no secret", () => {
  const settings = settingsOf(
    load({
      model: { provider: "deepseek", name: "m", apiKey: "hush", paidRetries: 2 },
      console: { token: "hush" },
      redisUrl: "redis://:hush@127.0.0.1",
      connectors: [{ type: "onebot", id: "qq", listen: 7001, token: "hush", groups: { deny: [610] } }],
    }),
  );
  expect(settings).toMatchObject({ pacing: true, paidRetries: 2, chatRules: { qq: { groups: { deny: ["610"] } } } });
  expect(JSON.stringify(settings)).not.toContain("hush");
});
