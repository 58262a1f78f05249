import { type Text, t } from "../src/base/index.js";

export type Variables = (name: string) => string | undefined;

/** Replaces each `${NAME}`, once: what a variable holds is never read again. A doubled `$` keeps the text as it is. */
export function substitute(text: string, variables: Variables, complain: (message: Text) => void): string {
  return text.replace(/\$(\$?)\{([^{}]*)\}/g, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      complain(
        t(
          `\${…} 里不是变量名，请写成 \${NAME}；要表示这两个字符本身，请写 $\${`,
          `has a \${…} that is no variable's name; write \${NAME}, or $\${ for the characters themselves`,
        ),
      );
      return whole;
    }
    const value = variables(name);
    if (value === undefined) {
      complain(
        t(
          `${name} 没有设置，请在同一文件夹的 .env 里加一行 ${name}=…，或设置这个环境变量`,
          `${name} is not set; add the line ${name}=… to .env beside this file, or set it in the environment`,
        ),
      );
    }
    return value ?? whole;
  });
}

/** Text that `substitute` gives back as it is, without reading any variable. */
export function escapeVariables(text: string): string {
  return text.replace(/\$\{[^{}]*\}/g, (whole) => `$${whole}`);
}
