collector store filename session.er
collector store directory .
collector store group sessions.erg
collector profile timer 0.5m
collector profile on
collector archive off
collector limit 100
collector sample period 2
collector sample periodic
collector dbxsample off
collector synctrace threshold 10
collector synctrace on
collector heaptrace on
collector iotrace on
collector show
break main
run 20000000
collector enable
collector status
collector next
collector pause
collector resume
collector sample record counted_once
collector during count
collector during off
collector between allocate hold
collector between off
break hold
continue
collector finish
collector list count
collector print functions
collector whoalloc block
collector report 3
collector disable
continue
