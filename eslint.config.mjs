import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "_build/", "dist/", "notebooks/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // These run as plain scripts in a page.
  {
    files: ["booktools/static/*.js", "booktools/playground/*.js", "**/player.js"],
    languageOptions: { sourceType: "script" },
  },
];
