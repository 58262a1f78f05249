import "./memory/memory.css";
import type { JSX } from "preact";
import { t } from "../language.js";
import { Card, Tabs } from "../parts/layout.js";
import { linkTo, type Place } from "../place.js";
import { Add } from "./memory/add.js";
import { Browse, Offers } from "./memory/browse.js";
import { Day } from "./memory/day.js";
import { Diary, Feelings } from "./memory/inner.js";
import { RecordView } from "./memory/record.js";
import { Runs } from "./memory/runs.js";

const TABS: [name: string, label: string, show: (query: Place["query"]) => JSX.Element][] = [
  ["records", t("记忆", "Records"), (query) => <Browse query={query} />],
  ["add", t("添加", "Add"), () => <Add />],
  ["offers", t("待公开", "To promote"), () => <Offers />],
  ["runs", t("整理", "Consolidation"), () => <Runs />],
  ["day", t("它的一天", "Its day"), () => <Day />],
  ["diary", t("日记", "Diary"), () => <Diary />],
  [
    "feelings",
    t("感受", "Feelings"),
    () => (
      <Card>
        <Feelings />
      </Card>
    ),
  ],
];

export function MemoryPage({ query }: Pick<Place, "query">): JSX.Element {
  if (query.record) return <RecordView key={query.record} id={Number(query.record)} />;
  const current = TABS.find(([name]) => name === query.tab) ?? TABS[0];
  return (
    <>
      <Tabs
        tabs={TABS.map((tab) => ({
          label: tab[1],
          href: linkTo("memory", { tab: tab[0] }),
          isCurrent: tab === current,
        }))}
      />
      {current?.[2](query)}
    </>
  );
}
