import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Advice } from "../../parts/advice.js";
import { Badge, Field, Loaded } from "../../parts/layout.js";
import { Paged, type RowOf } from "../../parts/paged.js";
import { uploadOf } from "../../parts/upload.js";
import { linkTo } from "../../place.js";
import { Tick } from "../memory/finding.js";

interface Shelf {
  /** Without one, the documents of every chat. */
  conversation?: string;
}

export function Documents({ conversation }: Shelf): JSX.Element {
  return (
    <div class="stack">
      <small>
        {conversation ? (
          <>
            {t(
              "只给这个对话看。聊到相关的事，它会查阅，也可能说给这里的任何人听。另见",
              "For this chat alone. It looks them up when the talk calls for it, and may repeat them to anyone here. See also ",
            )}
            <a href={linkTo("persona", { tab: "documents" })}>
              {t("所有对话共用的文档", "the documents of every chat")}
            </a>
          </>
        ) : (
          t(
            "这些文档所有对话共用，它可能说给任何人听。只给一个对话看的，请到那个对话的“管理”里上传。",
            "Every chat shares these, and it may repeat them to anyone. For one chat alone, upload under that chat's Controls.",
          )
        )}
      </small>
      <Upload conversation={conversation} />
      <Paged
        name="documents/list"
        input={{ conversation }}
        empty={t("这里还没有文档。", "There are no documents here yet.")}
      >
        {(rows) => (
          <ul class="list">
            {rows.map((row) => (
              <Listed key={row.path} {...row} conversation={conversation} />
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}

function Upload({ conversation }: Shelf): JSX.Element {
  const [isReplacing, setReplacing] = useState(false);
  return (
    <Loaded from={useRead("documents/limits", {}, false)}>
      {({ maxMib, extensions }) => (
        <ActionForm
          submit={t("上传", "Upload")}
          run={async ({ file }, form) => {
            await act("documents/upload", { ...(await uploadOf(file, maxMib)), conversation, isReplacing });
            form.reset();
            setReplacing(false);
            return t("已上传。", "It is uploaded.");
          }}
        >
          <Field
            label={t("文档", "Document")}
            hint={t(
              `${extensions.join("、")}，最大 ${maxMib} MiB。文本须是 UTF-8 编码。`,
              `${extensions.join(", ")}, up to ${maxMib} MiB. Text must be UTF-8.`,
            )}
          >
            <input type="file" name="file" required accept={extensions.join()} />
          </Field>
          <Tick
            label={t("替换同名的文档", "Replace one of the same name")}
            isOn={isReplacing}
            onChange={setReplacing}
          />
        </ActionForm>
      )}
    </Loaded>
  );
}

function Listed({ conversation, path, passages, fault }: Shelf & RowOf<"documents/list">): JSX.Element {
  const name = path.slice(path.indexOf("/") + 1);
  return (
    <li>
      <div class="row between">
        <span class="grow">
          <bdi>{name}</bdi>{" "}
          {passages !== null ? (
            <Badge tone="good">{t(`已读入 ${passages} 段`, `Passages: ${passages}`)}</Badge>
          ) : fault ? (
            <Badge tone="bad">{t("没有读入", "Left out")}</Badge>
          ) : (
            <Badge tone="warn">{t("等待读入", "Not read yet")}</Badge>
          )}
        </span>
        <ActionButton
          kind="danger"
          warning={t(`这会删除文件 ${name}，无法撤销。`, `This deletes the file ${name}, and cannot be undone.`)}
          run={() => act("documents/delete", { conversation, path })}
        >
          {t("删除", "Delete")}
        </ActionButton>
      </div>
      {fault && (
        <small>
          {fault.problem} <Advice text={fault.fix} />
        </small>
      )}
    </li>
  );
}
