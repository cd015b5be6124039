# From a download to a panel regression. The file is in GBK, with three lines of titles, two of notes,
# and a column for each year. None of that needs an option. Its provinces and numbers are made up.
title: 分省生产函数
subtitle: 从统计表到面板回归（虚构数据）
language: zh-Hans

dataset:
  path: data/provinces.csv
  unit: 地区
  time: 年份               # made by `longer`, below
  units: {产出: 亿元, 资本: 亿元, 就业: 万人}
  source: 虚构数据，由资本弹性 0.4、劳动弹性 0.6 的生产函数加随机误差生成

transforms:
  # One row for each province and year, and one column for each value of 指标.
  - longer: {keep: [地区], names_to: 年份, variables_from: 指标}
  - rename: {地区生产总值: 产出, 资本存量: 资本, 就业人数: 就业}

models:
  pooled:
    label: 混合回归
    formula: log(产出) ~ log(资本) + log(就业)
    se: {cluster: 地区}
    tests: []
  within:
    label: 双向固定效应
    formula: log(产出) ~ log(资本) + log(就业) | 地区 + 年份
    se: {cluster: 地区}
    tests:
      - hypothesis: log(资本) + log(就业) = 1

expect:
  # The elasticity that the data were drawn from lies in the interval.
  - within.conf_low["log(资本)"] < 0.4 & within.conf_high["log(资本)"] > 0.4
