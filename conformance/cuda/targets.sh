#!/usr/bin/env bash
# Copies what `karat bench` prints, and says after each workload whether `cuda` met its target.
trap '' INT TERM # karat ends by itself then, and has more to say.
declare -A times counts=([met]=0 [MISSED]=0 ["not tested"]=0)
workload=

judge() {
  local peer percent verdict="not tested"
  case $workload in
    random_uniform/f[36]* | random_normal/f[36]*) peer=curand percent=100 ;;
    *_pool2d/*) peer=cudnn percent=100 ;;
    slice/* | sparse_validate/* | winograd_input/* | winograd_filter/* | winograd_output/*) peer=copy percent=80 ;;
    *_norm/* | softmax/* | activation/* | rope/*) peer=copy percent=80 ;;
    matmul/f32/*) peer=cublas percent=80 ;;
    *) return ;;
  esac
  if [[ ${times[cuda]:-} && ${times[$peer]:-} ]]; then
    ((100 * 10#${times[$peer]} >= percent * 10#${times[cuda]})) && verdict=met || verdict=MISSED
  fi
  printf "  %-14s %s%% of the speed of %s: %s\n" target "$percent" "$peer" "$verdict"
  counts[$verdict]=$((counts[$verdict] + 1))
}

while IFS= read -r line; do
  case $line in
    "") judge; workload='' times=() ;;
    */own_call) workload=$line ;;
    PASSED:* | FAILED:*) line+="; targets: ${counts[met]} met, ${counts[MISSED]} missed, ${counts[not tested]} not tested" ;;
  esac
  [[ $line =~ ^\ \ ([a-z-]+)\ +([0-9]+)\.([0-9]{2})\ us ]] && times[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}${BASH_REMATCH[3]}
  printf '%s\n' "$line"
done
