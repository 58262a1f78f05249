import type { GraphEdge, GraphNode } from "../../../../../src/reports/index.js";
import { t } from "../../language.js";

interface Look {
  label: string;
  /** CSS, so that it follows the theme. */
  colour: string;
}

const faded = (colour: string, percent: number): string =>
  `color-mix(in srgb, var(${colour}) ${percent}%, var(--surface))`;

export const NODES: Record<GraphNode["kind"] | "ended", Look & { radius: number }> = {
  person: { label: t("人", "People"), colour: "var(--series-3)", radius: 6.8 },
  conversation: { label: t("对话", "Conversations"), colour: "var(--series-2)", radius: 8 },
  record: { label: t("记忆", "Records"), colour: "var(--series-1)", radius: 4.6 },
  ended: { label: t("如今已过时的记忆", "Records since ended"), colour: "var(--series-5)", radius: 4 },
  source: { label: t("来源消息", "Sources"), colour: "var(--series-6)", radius: 2.7 },
};

export const EDGES: Record<GraphEdge["kind"], Look> = {
  learned_in: { label: t("得知于", "learned in"), colour: faded("--series-2", 55) },
  about: { label: t("关于", "about"), colour: faded("--series-1", 55) },
  cites: { label: t("引用", "cites"), colour: faded("--series-6", 45) },
  said_by: { label: t("出自", "said by"), colour: faded("--series-3", 45) },
  superseded_by: { label: t("被取代", "superseded by"), colour: "var(--series-5)" },
  linked: { label: t("同一个人", "same person"), colour: "var(--series-4)" },
};

export function lookOf({ kind, endedAt }: GraphNode): (typeof NODES)["record"] {
  return NODES[endedAt ? "ended" : kind];
}

export function nameOf({ kind, key, label }: GraphNode): string {
  if (kind === "source") return t(`${label || "某人"}的消息`, `A message from ${label || "someone"}`);
  return label || (key === "self" ? t("独处", "Alone") : key);
}

/** Where the slider stands. */
export interface Moment {
  at: number;
  /** Whether records that had been superseded or retired by then are drawn. */
  keepsEnded: boolean;
}

export function isThere({ at, endedAt = Number.POSITIVE_INFINITY }: GraphNode, moment: Moment): boolean {
  return at <= moment.at && (moment.keepsEnded || moment.at < endedAt);
}

export function isSame(node: GraphNode, other: GraphNode | null): boolean {
  return node.key === other?.key;
}
