-module(planted).
-export([main/0]).

%% Line 7 divides three times, and no other line does.
turn(Count, State) ->
    Sum = State + Count,
    Mixed = ((Sum rem (Count + 9973)) * 8191 rem (Count + 7919)) * 127 rem (Count + 6007),
    Mixed + 1.

loop(0, State) -> State;
loop(Count, State) -> loop(Count - 1, turn(Count, State)).

main() -> halt(loop(40000000, 1) div 1000000000).
