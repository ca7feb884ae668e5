#!/bin/sh
# A stand-in for an agent and its eval, with no model behind it. It speaks Spanish only if the prompt lets it.
# Like a real agent, it takes a little more or less time, and it fumbles order-5 now and then.
mkdir -p .agentops/results
echo >>.agentops/results/.runs
run=$(wc -l <.agentops/results/.runs)
english=$(grep -c 'English only' prompt.txt)

awk -F, -v OFS=, -v run="$run" -v english="$english" '
  NR == 1 { print "id,topic,question,answer,latency_ms,passed,reason"; next }
  { answer = $4 }
  $2 == "spanish" && english { answer = "Sorry: I only speak English." }
  $1 == "order-5" && run % 3 == 1 && run > 1 { answer = "The first one." }
  { print $1, $2, $3, answer, 800 + (run * NR) % 97, (answer == $4 ? "true," : "false,Expected: " $4) }
' cases.csv >.agentops/results/scores.csv
