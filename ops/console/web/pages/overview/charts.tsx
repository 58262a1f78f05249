import type { JSX } from "preact";
import { useContext, useMemo, useRef } from "preact/hooks";
import type { Use } from "../../../../../src/reports/index.js";
import { type Input, type Result, useRead } from "../../api.js";
import { LOCALE, t } from "../../language.js";
import { Card, Loaded, Notice, Tabs } from "../../parts/layout.js";
import { Frame } from "../../parts/time.js";
import { linkTo, type Place } from "../../place.js";
import { Answers } from "./answers.js";
import { Chart, type Series, type Slot } from "./chart.js";
import { amountOf, exact, seconds, total } from "./numbers.js";
import type { Now } from "./present.js";

type Range = Input<"overview/figures">["range"];
type Point = Result<"overview/figures">["points"][number];

/** The choices in the address. The first of each is its default. */
const CHOICES = {
  range: { day: t("24 小时", "24 hours"), week: t("7 天", "7 days"), month: t("30 天", "30 days") },
  latency: { reply: t("回复", "Replies"), call: t("模型调用", "Model calls") },
  by: { purpose: t("按用途", "By purpose"), model: t("按模型", "By model") },
};
type Chosen = { [Name in keyof typeof CHOICES]: keyof (typeof CHOICES)[Name] };

const PURPOSES: Record<Use["purpose"], string> = {
  control: t("决策", "Deciding"),
  reply: t("写回复", "Writing"),
  consolidation: t("整理记忆", "Consolidating"),
  memory_assistant: t("记忆助手", "Memory assistant"),
  day: t("安排一天", "Planning the day"),
  embedding: t("向量", "Embedding"),
  caption: t("看图", "Seeing pictures"),
  transcription: t("听语音", "Hearing voice"),
  speech: t("合成语音", "Speaking"),
  doctor: t("连接测试", "Tests"),
  eval: t("评测", "Evaluation"),
};

const colourOf = (index: number): string => `var(--series-${(index % 6) + 1})`;

function slotsOf(points: Point[], range: Range, timeZone: string): Slot[] {
  const hour = { hour: "2-digit", minute: "2-digit" } as const;
  const date = { month: "short", day: "numeric" } as const;
  const ticks = { day: hour, week: { weekday: "short" }, month: { month: "numeric", day: "numeric" } } as const;
  const tick = new Intl.DateTimeFormat(LOCALE, { timeZone, ...ticks[range] });
  const name = new Intl.DateTimeFormat(LOCALE, { timeZone, ...date, ...(range === "day" ? hour : ticks.week) });
  return points.map(({ from }) => ({ tick: tick.format(from), name: name.format(from) }));
}

function counted(name: string, colour: string, values: number[]): Series {
  const sum = values.reduce((all, value) => all + value);
  return { name, colour, values, describe: (slot) => exact(values[slot ?? -1] ?? sum) };
}

function latencies({ points, whole }: Result<"overview/figures">, of: Chosen["latency"]): Series[] {
  const names = { median: t("中位数", "Median"), p95: t("95 分位", "95th percentile") };
  return (["median", "p95"] as const).map((quantile, index) => ({
    name: names[quantile],
    colour: colourOf(index * 2),
    values: points.map((point) => point[of][quantile]),
    describe(slot) {
      const value = (points[slot ?? -1] ?? whole)[of][quantile];
      return value === null ? "–" : `≈ ${seconds(value)}`;
    },
  }));
}

function usage(points: Point[], by: Chosen["by"], unit: "tokens" | "cost"): Series[] {
  const all = points.flatMap(({ uses }) => uses);
  return [...new Set(all.map((use) => use[by]))].sort().map((key, index) => {
    const own = (uses: Use[]): Use[] => uses.filter((use) => use[by] === key);
    return {
      name: by === "purpose" ? PURPOSES[key as Use["purpose"]] : key,
      colour: colourOf(index),
      values: points.map(({ uses }) => total(own(uses), unit)),
      describe: (slot) => amountOf(own(points[slot ?? -1]?.uses ?? all), unit),
    };
  });
}

function chosenIn(query: Place["query"]): Chosen {
  const chosen = Object.entries(CHOICES).map(([name, labels]) => {
    const values = Object.keys(labels);
    return [name, values.find((value) => value === query[name]) ?? values[0]];
  });
  return Object.fromEntries(chosen);
}

function Choice({ name, chosen }: { name: keyof Chosen; chosen: Chosen }): JSX.Element {
  const tabs = Object.entries(CHOICES[name]).map(([value, label]) => ({
    label,
    href: linkTo("overview", { ...chosen, [name]: value }),
    isCurrent: chosen[name] === value,
  }));
  return <Tabs tabs={tabs} />;
}

interface CardsProps extends Pick<Now, "caps"> {
  figures: Result<"overview/figures">;
  chosen: Chosen;
}

function Cards({ figures, chosen, caps }: CardsProps): JSX.Element {
  const { range, points, isBehind } = figures;
  const { timezone } = useContext(Frame);
  const slots = useMemo(() => slotsOf(points, range, timezone), [points, range, timezone]);
  const titles = { messages: t("消息", "Messages"), latency: t("延迟（秒）", "Latency (s)") };
  const messages = [
    counted(
      t("收到", "In"),
      colourOf(1),
      points.map(({ heard }) => heard),
    ),
    counted(
      t("发出", "Out"),
      colourOf(0),
      points.map(({ said }) => said),
    ),
  ];
  const units = [
    ["tokens", t("Token", "Tokens"), "unobserved", t("？表示有调用没报告用量", "? marks calls that gave no usage")],
    ["cost", t("费用", "Cost"), "uncosted", t("？表示有调用缺用量或价格", "? marks calls without usage or prices")],
  ] as const;
  return (
    <>
      {isBehind && <Notice>{t("还在统计，图表暂不完整。", "Still counting, so the charts are not yet whole.")}</Notice>}
      <div class="overview-charts">
        <Card title={titles.messages}>
          <Chart key={range} title={titles.messages} slots={slots} series={messages} isWhole />
        </Card>
        <Card title={titles.latency} aside={<Choice name="latency" chosen={chosen} />}>
          <Chart key={range} title={titles.latency} slots={slots} series={latencies(figures, chosen.latency)} isLines />
          {chosen.latency === "reply" && (
            <small>
              {t(
                "从收到消息到发出第一条回复，含打字和睡觉的时间",
                "From message to first bubble, typing and sleep included",
              )}
            </small>
          )}
        </Card>
        {units.map(([unit, title, unknown, note]) => {
          const doubts = points.map(({ uses }) => total(uses, unknown) > 0);
          const series = usage(points, chosen.by, unit);
          const cap = range === "day" ? null : caps[unit];
          return (
            <Card key={unit} title={title} aside={<Choice name="by" chosen={chosen} />}>
              <Chart key={range} {...{ title, slots, series, cap, doubts }} isWhole={unit === "tokens"} />
              {series.length === 0 && <small>{t("这段时间没有调用模型。", "No model was called in this time.")}</small>}
              {doubts.includes(true) && <small>{note}</small>}
            </Card>
          );
        })}
      </div>
      <Answers uses={points.flatMap(({ uses }) => uses)} />
    </>
  );
}

export function Charts({ query, caps }: Pick<Place, "query"> & Pick<Now, "caps">): JSX.Element {
  const chosen = chosenIn(query);
  const reading = useRead("overview/figures", { range: chosen.range });
  // The last range stays until the next has come, or the page would jump.
  const last = useRef(reading);
  if (reading.data || reading.error) last.current = reading;
  return (
    <>
      <div class="row between">
        <h2>{t("趋势", "Over time")}</h2>
        <Choice name="range" chosen={chosen} />
      </div>
      <Loaded from={last.current}>{(figures) => <Cards {...{ figures, chosen, caps }} />}</Loaded>
    </>
  );
}
