import { strToU8, zipSync } from "fflate";

/** A paragraph for `wordFile`. Chinese Word gives the style "heading 1" the id "1". */
export function paragraph(text: string, { heading = 0, isBold = false } = {}) {
  const style = heading ? `<w:pPr><w:pStyle w:val="${heading}"/></w:pPr>` : "";
  return `<w:p>${style}<w:r>${isBold ? "<w:rPr><w:b/></w:rPr>" : ""}<w:t>${text}</w:t></w:r></w:p>`;
}

/** A null cell is merged with the one above it. */
export function table(...rows: (string | null)[][]) {
  const cell = (text) =>
    `<w:tc><w:tcPr><w:vMerge${text === null ? "" : ' w:val="restart"'}/></w:tcPr>${paragraph(text ?? "")}</w:tc>`;
  return `<w:tbl>${rows.map((row) => `<w:tr>${row.map(cell).join("")}</w:tr>`).join("")}</w:tbl>`;
}

export function wordFile(...body: string[]) {
  const w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const style = (n) => `<w:style w:type="paragraph" w:styleId="${n}"><w:name w:val="heading ${n}"/></w:style>`;
  return Buffer.from(
    zipSync({
      "word/document.xml": strToU8(`<w:document ${w}><w:body>${body.join("")}</w:body></w:document>`),
      "word/styles.xml": strToU8(`<w:styles ${w}>${[1, 2].map(style).join("")}</w:styles>`),
    }),
  );
}

/** Each page is lines, as text or as [text, size]. The font is only named, as in many Chinese PDFs. */
export function pdfFile(...pages: (string | [string, number])[][]) {
  const streamOf = (lines) => {
    const drawn = lines.map((line, at) => {
      const [text, size] = typeof line === "string" ? [line, 10] : line;
      return `BT /F ${size} Tf 50 ${800 - 30 * at} Td <${Buffer.from(text, "utf16le").swap16().toString("hex")}> Tj ET`;
    });
    return `<</Length ${drawn.join("\n").length}>>\nstream\n${drawn.join("\n")}\nendstream`;
  };
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}]>>`,
    `<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font
      /Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>
      /FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>]>>`,
    ...pages.flatMap((lines, at) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * at} 0 R>>`,
      streamOf(lines),
    ]),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`);
}
