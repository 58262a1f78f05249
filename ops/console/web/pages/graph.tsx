import "./graph/graph.css";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { GraphNode } from "../../../../src/reports/index.js";
import { type Result, useRead } from "../api.js";
import { LOCALE, t } from "../language.js";
import { Card, Empty, Loaded, Notice } from "../parts/layout.js";
import { Time } from "../parts/time.js";
import { amendPlace, linkTo, type Place } from "../place.js";
import { Detail } from "./graph/detail.js";
import { EDGES, isThere, NODES } from "./graph/looks.js";
import { Search } from "./graph/search.js";
import { Stage } from "./graph/stage.js";
import { Chosen, ChosenPlace, PersonPicker, PlacePicker, Tick } from "./memory/finding.js";

const focusOn = (focus: Record<string, string> = {}): void => location.assign(linkTo("graph", focus));

/** The graph is read once and not polled, since a new one would have to be laid out afresh. */
export function GraphPage({ query }: Pick<Place, "query">): JSX.Element {
  const { speaker, conversation } = query;
  const [reads, setReads] = useState(0);
  return (
    <>
      <div class="row">
        {speaker && <ChosenPerson speaker={speaker} />}
        {conversation && <ChosenPlace conversation={conversation} onClear={() => focusOn()} />}
        <PersonPicker label={t("只看一个人…", "One person…")} onPick={(id) => focusOn({ speaker: id })} />
        <PlacePicker label={t("只看一个对话…", "One conversation…")} onPick={(id) => focusOn({ conversation: id })} />
        <button type="button" onClick={() => setReads(reads + 1)}>
          {t("刷新", "Refresh")}
        </button>
      </div>
      <Reading key={`${reads} ${speaker} ${conversation}`} query={query} />
    </>
  );
}

function ChosenPerson({ speaker }: { speaker: string }): JSX.Element {
  return (
    <Chosen name={useRead("people/show", { speaker }, false).data?.names[0] || speaker} onClear={() => focusOn()} />
  );
}

function Reading({ query }: Pick<Place, "query">): JSX.Element {
  const { speaker, conversation } = query;
  return (
    <Loaded from={useRead("graph/read", { speaker, conversation }, false)}>
      {(graph) =>
        graph.nodes.length > 0 ? (
          <Explorer graph={graph} query={query} />
        ) : (
          <Card>
            <Empty>
              {t(
                "这里还没有记忆。聊天经过整理后，记忆会和相关的人、对话、来源一起画在这里。",
                "No records here yet. Once talk has been consolidated, they are drawn with their people, conversations and sources.",
              )}
            </Empty>
          </Card>
        )
      }
    </Loaded>
  );
}

const STEPS = 500;

const pick = (node: GraphNode | null): void => amendPlace({ node: node?.key });

/** The search, the time and the picked node live in the address, so that Back returns to them. */
function Explorer({ graph, query }: { graph: Result<"graph/read"> } & Pick<Place, "query">): JSX.Element {
  const { nodes, cut, limits, readAt } = graph;
  const [step, setStep] = useState(query.step && Number(query.step) >= 0 ? Number(query.step) : STEPS);
  const keepsEnded = !query.current;
  const picked = nodes.find(({ key }) => key === query.node) ?? null;
  const first = useMemo(() => Math.min(...nodes.map(({ at }) => at)), [nodes]);
  const moment = useMemo(
    () => ({ at: Math.round(first + ((readAt - first) * step) / STEPS), keepsEnded }),
    [first, readAt, step, keepsEnded],
  );
  const shown = nodes.filter((node) => isThere(node, moment));
  const most = limits.nodes.toLocaleString(LOCALE);
  return (
    <>
      {cut.records && (
        <Notice tone="warn">
          {t(
            `最多画 ${most} 个点，所以只有最新的记忆。只看一个人或一个对话，可以看得更早。`,
            `The graph is cut at ${most} nodes, so it holds only the newest records. Choose one person or conversation to see further back.`,
          )}
        </Notice>
      )}
      <Search nodes={shown} q={query.q ?? ""} onPick={pick} />
      <section class="card graph-card">
        <div class="graph-view">
          <Stage graph={graph} moment={moment} picked={picked} onPick={pick} />
          {picked && <Detail node={picked} onClose={() => pick(null)} />}
        </div>
        <div class="row graph-time">
          <label for="graph-as-of">{t("回到", "As of")}</label>
          <input
            id="graph-as-of"
            type="range"
            min={0}
            max={STEPS}
            value={step}
            onInput={(event) => setStep(event.currentTarget.valueAsNumber)}
            onChange={(event) => amendPlace({ step: event.currentTarget.value })}
          />
          <Time at={moment.at} />
          <Tick
            label={t("包括当时已过时的", "Keep ended records")}
            isOn={keepsEnded}
            onChange={(isOn) => amendPlace({ current: isOn ? "" : "1" })}
          />
        </div>
        <ul class="row graph-legend" aria-label={t("图例", "Legend")}>
          {Object.entries(NODES).map(([look, { label, colour }]) => (
            <li key={look}>
              <i class="graph-dot" style={{ background: colour }} /> {label}{" "}
              <small>{shown.filter(({ kind, endedAt }) => (endedAt ? "ended" : kind) === look).length}</small>
            </li>
          ))}
        </ul>
        <ul class="row graph-legend muted">
          {Object.entries(EDGES).map(([kind, { label, colour }]) => (
            <li key={kind}>
              <i class="graph-line" style={{ background: colour }} /> {label}
            </li>
          ))}
        </ul>
      </section>
      <small>
        {t(
          "拖动旋转，滚轮或双指缩放，点一个点看详情。每条线都是存下来的关系，远近没有含义。",
          "Drag to turn, scroll or pinch to zoom, and click a node for detail. Every line is a stored relation; nearness means nothing.",
        )}{" "}
        {cut.sources &&
          t(
            `每条记忆最多画 ${limits.sources} 条来源，它自己的页面里有全部。`,
            `At most ${limits.sources} sources of a record are drawn; its own page lists them all.`,
          )}
      </small>
    </>
  );
}
