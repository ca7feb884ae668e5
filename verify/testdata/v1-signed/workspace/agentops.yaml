agent: "support:3"
prompt_file: prompt.md
