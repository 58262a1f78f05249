import type { JSX } from "preact";
import type { GraphNode } from "../../../../../src/reports/index.js";
import { t } from "../../language.js";
import { amendPlace } from "../../place.js";
import { SearchBox } from "../memory/finding.js";
import { lookOf, nameOf } from "./looks.js";

const MOST = 8;
const KINDS: GraphNode["kind"][] = ["person", "conversation", "record", "source"];

/** A source is found only by its id, since it bears its speaker's name and would bury them. */
function matching(nodes: GraphNode[], words: string): GraphNode[] {
  const matches = ({ kind, key, label }: GraphNode): boolean =>
    key === words ||
    (kind !== "source" && `${kind === "record" ? "" : key} ${label ?? ""}`.toLowerCase().includes(words));
  return nodes.filter(matches).sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

interface SearchProps {
  nodes: GraphNode[];
  q: string;
  onPick(node: GraphNode): void;
}

export function Search({ nodes, q, onPick }: SearchProps): JSX.Element {
  const found = q ? matching(nodes, q.toLowerCase()) : [];
  return (
    <div class="row graph-found">
      <SearchBox
        label={t("在图里找人、对话或记忆", "Find a person, chat or record")}
        initial={q}
        onSearch={(q) => amendPlace({ q })}
      />
      {found.slice(0, MOST).map((node) => (
        <button key={node.key} type="button" onClick={() => onPick(node)}>
          <i class="graph-dot" style={{ background: lookOf(node).colour }} /> <bdi>{nameOf(node)}</bdi>
        </button>
      ))}
      {found.length > MOST && <small>{t(`还有 ${found.length - MOST} 个`, `${found.length - MOST} more`)}</small>}
      {q && found.length === 0 && (
        <small>
          {t(
            "图里没有。这里只搜每条记忆的开头，“记忆”页搜全文。",
            "Nothing drawn matches. This reads how a record begins; Memory searches all of it.",
          )}
        </small>
      )}
    </div>
  );
}
