import type { JSX } from "preact";
import type { Held } from "../../../../../src/reports/index.js";
import { t } from "../../language.js";
import { Badge } from "../../parts/layout.js";
import { Until } from "../../parts/time.js";

export function HeldBadges({ isOnTrial, quietedUntil, takenOverUntil }: Held): JSX.Element | null {
  if (!isOnTrial && !quietedUntil && !takenOverUntil) return null;
  return (
    <span class="row talk-held">
      {isOnTrial && <Badge tone="warn">{t("试运行中", "On trial")}</Badge>}
      {quietedUntil && (
        <Badge tone="warn">
          {t("已安静，", "Quiet ")}
          <Until at={quietedUntil} />
        </Badge>
      )}
      {takenOverUntil && (
        <Badge tone="warn">
          {t("由你接管，", "Taken over ")}
          <Until at={takenOverUntil} />
        </Badge>
      )}
    </span>
  );
}
