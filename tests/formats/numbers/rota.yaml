tenant: shop
project: dw
results: kept
defaults: {source: db, schedule: manual, start: 2025-03-01}
tasks:
  load: {external: true}
tables:
  o: {name: kept.o, kind: incremental, partition: {column: ds, format: yyyyMMdd}, key: [id], produced_by: load}
  edited: {name: kept.edited, kind: incremental, partition: {column: ds, format: yyyyMMdd}, key: [id], changed_at: version}
  shop: {name: kept.shop, key: [id]}
models:
  by_day:
    fact: o
    joins: &shops {s: {table: shop, via: [o.shop]}}
    dimensions: {city: s.city}
    measures: {amount: o.amount, yuan: o.cents / 100, rent: s.rent}
  by_paid: {fact: o, time: {paid: {column: o.paid, format: yyyy-MM-dd}}, measures: {amount: o.amount}}
  stored: {fact: o, joins: *shops, dimensions: {city: s.city}, measures: {amount: o.amount}, store: table}
  updated: {fact: edited, measures: {amount: edited.amount}, store: table}
indicators:
  gmv: {model: by_day, agg: sum, of: amount}
  yuan: {model: by_day, agg: sum, of: yuan}
  rent: {model: by_day, agg: sum, of: rent}
  mean_rent: {model: by_day, agg: avg, of: rent}
  paid: {model: by_paid, agg: sum, of: amount}
  stored_gmv: {model: stored, agg: sum, of: amount}
  updated_gmv: {model: updated, agg: sum, of: amount}
  gmv_1d: {atomic: gmv, period: 1d}
  yuan_1d: {atomic: yuan, period: 1d}
  rent_1d: {atomic: rent, period: 1d}
  paid_1d: {atomic: paid, period: 1d}
  stored_3d: {atomic: stored_gmv, period: 3d, by: [city]}
  updated_td: {atomic: updated_gmv, period: td}
  change: {compare: gmv_1d, back: 1 day, as: diff}
