// Writes the curl command and the Python for a call. Users' text is quoted, so that it stays text in both.

import { withQuery } from "../core/api.js";

const shell = (value) => (/^[\w./@=:-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`);
const given = (object) => Object.entries(object).filter(([, value]) => value != null && value !== "");

class Keywords {
  constructor(values) {
    this.values = values;
  }
}

/** In a `py` template, stands for `name=value, ...`. */
export const keywords = (values) => new Keywords(values);

function literal(value) {
  if (value instanceof Keywords)
    return given(value.values)
      .map(([name, one]) => `${name}=${literal(one)}`)
      .join(", ");
  if (value == null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${given(value)
    .map(([name, one]) => `${literal(name)}: ${literal(one)}`)
    .join(", ")}}`;
}

/** A template tag that writes what it inserts as Python literals. */
export const py = (strings, ...values) => String.raw({ raw: strings }, ...values.map(literal));

/** A recipe is `{ title, path, query?, body?, job?, upload?, output?, python }`. */
export function curlOf({ path, query, body, job, upload, output }) {
  const address = withQuery(`${location.origin}/v1${path}`, { ...query, wait: job ? 60 : null });
  return [
    `curl ${shell(address)}`,
    '-H "Authorization: Bearer $TERMLOOM_API_KEY"',
    body && `-d ${shell(JSON.stringify(body))}`,
    upload && `-F ${shell(`files=@${upload}`)}`,
    output && `-o ${shell(output)}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

export function pythonOf(recipes, corpus) {
  const opening = [
    "import termloom\n",
    py`client = termloom.Client(${location.origin})  # The key is in TERMLOOM_API_KEY.`,
    corpus && py`corpus = client.corpora.get(${corpus.name})`,
  ];
  const steps = recipes.map((recipe) => `# ${recipe.title}\n${recipe.python}`);
  return [opening.filter(Boolean).join("\n"), ...steps].join("\n\n");
}

/** `method` is the client's, and takes the query as keywords. */
export function exportRecipe(path, method, query, output) {
  const python = py`with open(${output}, "wb") as file:\n    file.writelines(` + method + py`(${keywords(query)}))`;
  return { title: "Export", path, query, output, python };
}

/** For a method that gives many rows. */
export const printEach = (call) => `for row in ${call}:\n    print(row)`;
