version: 1
agent: "shop-support:4"
prompt_file: prompt.md
dataset: .agentops/data/support.jsonl
thresholds:
  groundedness: ">=3"
  coherence: ">=3"
