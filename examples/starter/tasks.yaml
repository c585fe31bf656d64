tasks:
  load_orders:
    title: Load the day's orders
    file: load_orders.sql
    retry: {times: 2, interval: 1m}

  daily_sales:
    title: Sum the day's sales
    file: daily_sales.sql
