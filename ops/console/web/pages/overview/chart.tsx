import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../../language.js";
import { compact } from "./numbers.js";

export interface Series {
  name: string;
  colour: string;
  /** One for each slot. Null is no sample, and is not drawn. */
  values: (number | null)[];
  /** A value in words, for one slot or, without one, for the whole range. */
  describe(slot?: number): string;
}

export interface Slot {
  tick: string;
  name: string;
}

interface ChartProps {
  title: string;
  slots: Slot[];
  series: Series[];
  /** Stacked bars by default. */
  isLines?: boolean;
  /** It counts things, so its axis has no fractions. */
  isWhole?: boolean;
  cap?: number | null;
  /** Slots whose true value is more than is drawn, by an unknown amount. */
  doubts?: boolean[];
}

const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT] = [180, 18, 22, 44, 10];
const TICK_WIDTH = 52;

/** Round values from 0 to at least `most`. */
function gridOf(most: number, leastStep: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = Math.max(leastStep, power * ([1, 2, 5].find((times) => times * power * 4 >= most) ?? 10));
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

/** It is drawn at its real width, so that its text is as large on a phone. Its legend gives the values pointed at. */
export function Chart({ title, slots, series, isLines, isWhole, cap, doubts }: ChartProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(320);
  const [pointed, setPointed] = useState<number>();
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(Math.max(entry.contentRect.width, 200)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const below = (slot: number, layer: number): number =>
    series.slice(0, layer).reduce((sum, { values }) => sum + (values[slot] ?? 0), 0);
  const peaks = isLines ? series.flatMap(({ values }) => values) : slots.map((_, slot) => below(slot, series.length));
  const peak = Math.max(0, ...peaks.map(Number));
  // A cap far above the bars would flatten them.
  const line = cap && cap <= peak * 4 ? cap : 0;
  const grid = gridOf(Math.max(peak, line) || 1, isWhole ? 1 : 0);
  const step = (width - LEFT - RIGHT) / slots.length;
  const x = (slot: number): number => LEFT + (slot + 0.5) * step;
  const y = (value: number): number => TOP + (HEIGHT - TOP - BOTTOM) * (1 - value / Math.max(...grid));
  const bar = Math.min(step * 0.7, 36);
  const point = (event: PointerEvent): void => {
    const left = event.clientX - (frame.current?.getBoundingClientRect().left ?? 0) - LEFT;
    setPointed(Math.max(0, Math.min(slots.length - 1, Math.floor(left / step))));
  };

  const barsOf = ({ values }: Series, layer: number): JSX.Element[] =>
    values.map((value, slot) => {
      const top = y(below(slot, layer + 1));
      return <rect key={slot} x={x(slot) - bar / 2} y={top} width={bar} height={y(0) - y(value ?? 0)} />;
    });
  const lineOf = ({ values }: Series): JSX.Element[] =>
    values.flatMap((value, slot) => {
      const before = values[slot - 1] ?? null;
      return value === null ? (
        []
      ) : (
        <g key={slot}>
          {before !== null && <line x1={x(slot - 1)} y1={y(before)} x2={x(slot)} y2={y(value)} />}
          <circle cx={x(slot)} cy={y(value)} r={2.5} />
        </g>
      );
    });

  return (
    <div ref={frame} class="overview-chart">
      <svg
        role="img"
        aria-label={title}
        height={HEIGHT}
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}
      >
        {pointed !== undefined && <rect class="pointed" x={x(pointed) - step / 2} y={0} width={step} height={y(0)} />}
        {grid.map((value) => (
          <g key={value} class="grid">
            <line x1={LEFT} x2={width - RIGHT} y1={y(value)} y2={y(value)} />
            <text x={LEFT - 6} y={y(value) + 4}>
              {(peak > 0 || value === 0) && compact(value)}
            </text>
          </g>
        ))}
        {slots.map(({ tick, name }, slot) => (
          <g key={name}>
            <text x={Math.min(x(slot), width - 18)} y={HEIGHT - 5}>
              {(slots.length - 1 - slot) % Math.ceil(TICK_WIDTH / step) === 0 && tick}
            </text>
            {doubts?.[slot] && (
              <text class="doubt" x={x(slot)} y={y(below(slot, series.length)) - 4}>
                ?
              </text>
            )}
          </g>
        ))}
        {series.map((each, layer) => (
          <g key={each.name} class="series" style={{ color: each.colour }}>
            {isLines ? lineOf(each) : barsOf(each, layer)}
          </g>
        ))}
        {line > 0 && <line class="cap" x1={LEFT} x2={width - RIGHT} y1={y(line)} y2={y(line)} />}
      </svg>
      <div class="row between">
        <small>{slots[pointed ?? -1]?.name ?? t("整段时间", "The whole range")}</small>
        {cap && (
          <small class={line > 0 ? "outcome bad" : undefined}>
            {line > 0 && "┄ "}
            {t("每日上限 ", "Daily cap ") + compact(cap)}
            {line === 0 && t("，远高于此图", ", far above")}
          </small>
        )}
      </div>
      <ul class="overview-legend">
        {series.map(({ name, colour, describe }) => (
          <li key={name}>
            <i style={{ background: colour }} />
            <span class="muted">{name}</span>
            <span>{describe(pointed)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
