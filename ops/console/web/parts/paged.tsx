import type { ComponentChildren, JSX } from "preact";
import type { Page } from "../../route.js";
import { type Input, type ReadName, type Result, useRead } from "../api.js";
import { t } from "../language.js";
import { useKept } from "./kept.js";
import { Empty, Loaded } from "./layout.js";

type ListName = { [Name in ReadName]: Result<Name> extends Page<unknown, unknown> ? Name : never }[ReadName];
export type RowOf<Name extends ListName> = Result<Name> extends Page<infer Row, unknown> ? Row : never;

interface PagedProps<Name extends ListName> {
  name: Name;
  /** Without its `cursor`. A change goes back to the first page. */
  input: Input<Name>;
  empty: ComponentChildren;
  /** False for a list that is too costly to read every two seconds. */
  isLive?: boolean;
  children(rows: RowOf<Name>[]): ComponentChildren;
}

/** One page of a list at a time, kept live. */
export function Paged<Name extends ListName>(props: PagedProps<Name>): JSX.Element {
  return <Pages key={JSON.stringify([props.name, props.input])} {...props} />;
}

function Pages<Name extends ListName>({ name, input, empty, isLive, children }: PagedProps<Name>): JSX.Element {
  const [cursors, setCursors] = useKept<unknown[]>(JSON.stringify([name, input]), []);
  const reading = useRead(name, { ...(input as object), cursor: cursors.at(-1) } as Input<Name>, isLive);
  return (
    <Loaded from={reading}>
      {(data) => {
        const { rows, next } = data as Page<RowOf<Name>, unknown>;
        return (
          <>
            {rows.length > 0 ? children(rows) : <Empty>{empty}</Empty>}
            <Pager cursors={cursors} next={next} onTurn={setCursors} />
          </>
        );
      }}
    </Loaded>
  );
}

interface PagerProps<Cursor> {
  /** Those of the pages after the first, up to the one that is shown. */
  cursors: Cursor[];
  next: Cursor | null;
  onTurn(cursors: Cursor[]): void;
}

export function Pager<Cursor>({ cursors, next, onTurn }: PagerProps<Cursor>): JSX.Element | null {
  if (cursors.length === 0 && next === null) return null;
  return (
    <div class="pager">
      <button type="button" disabled={cursors.length === 0} onClick={() => onTurn(cursors.slice(0, -1))}>
        {t("上一页", "Previous")}
      </button>
      <span class="muted">{cursors.length + 1}</span>
      <button type="button" disabled={next === null} onClick={() => next !== null && onTurn([...cursors, next])}>
        {t("下一页", "Next")}
      </button>
    </div>
  );
}
