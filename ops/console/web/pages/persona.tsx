import "./persona/persona.css";
import type { JSX } from "preact";
import { t } from "../language.js";
import { Card, Tabs } from "../parts/layout.js";
import { linkTo, type Place } from "../place.js";
import { Characters } from "./persona/characters.js";
import { Documents } from "./persona/documents.js";
import { Evidence, PersonaModel } from "./persona/model.js";
import { Stickers } from "./persona/stickers.js";

const TABS: [name: string, label: string, show: (query: Place["query"]) => JSX.Element][] = [
  ["characters", t("角色", "Characters"), ({ where = "" }) => <Characters where={where} />],
  ["stickers", t("表情包", "Stickers"), () => <Stickers />],
  [
    "documents",
    t("文档", "Documents"),
    () => (
      <Card>
        <Documents />
      </Card>
    ),
  ],
  ["model", t("人格模型", "Persona model"), ({ claim }) => (claim ? <Evidence claim={claim} /> : <PersonaModel />)],
];

export function PersonaPage({ query }: Pick<Place, "query">): JSX.Element {
  const current = TABS.find(([name]) => name === query.tab) ?? TABS[0];
  return (
    <>
      <Tabs
        tabs={TABS.map((tab) => ({
          label: tab[1],
          href: linkTo("persona", { tab: tab[0] }),
          isCurrent: tab === current,
        }))}
      />
      {current?.[2](query)}
    </>
  );
}
